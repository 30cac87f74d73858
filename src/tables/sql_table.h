#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mirror/cell_codec.h"
#include "types/type.h"

namespace colonnade {

inline constexpr std::string_view kDefaultDatabase = "default";

struct TableName {
  auto operator<=>(const TableName&) const = default;

  std::string database;
  std::string name;
};

struct SqlColumn {
  std::string name;
  Type type;
  std::string comment;
};

// SQL's view of a wide table.
struct TableMapping {
  TableName wide_table;
  std::vector<ColumnMapping> columns;  // One for each SQL column.
};

struct ViewDefinition {
  std::string query;     // As it was written.
  std::string database;  // The one that was current then.
};

// A table as SQL knows it: mapped if it has a mapping, and otherwise managed.
struct SqlTable {
  std::span<const SqlColumn> data_columns() const {
    return std::span(columns).first(columns.size() - partition_columns);
  }
  std::vector<Type> ColumnTypes() const;
  // Whether dropping this table drops the wide table that it maps.
  bool OwnsWideTable() const;

  uint64_t id = 0;  // Given by the catalog, and never reused.
  TableName name;
  std::vector<SqlColumn> columns;
  size_t partition_columns = 0;  // The last so many of `columns`.
  std::optional<TableMapping> mapping;
  std::optional<ViewDefinition> view;
  // The folder of a table whose rows are the user's files. Otherwise empty.
  std::string location;
  bool external = false;
  std::string comment;
  // Kept as declared. LOAD DATA reads its file format from these.
  std::string stored_as;
  std::string serde;
  std::map<std::string, std::string> serde_properties;
  std::map<std::string, std::string> properties;
};

// Reads `hbase.columns.mapping` and the related properties of `table`, whose name and columns are
// set. Throws kInvalid or kUnsupported, naming the entry.
TableMapping ParseMapping(const SqlTable& table);

// These rewrite a mapped table's properties, and its mapping with them, after a rename.
void MapOtherWideTable(SqlTable& table, const TableName& wide_table);
// Throws kInvalid for a new name that a mapping cannot spell.
void MapOtherFamilies(SqlTable& table, const std::map<std::string, std::string>& new_names);

}  // namespace colonnade
