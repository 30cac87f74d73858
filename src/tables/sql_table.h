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
#include "types/row_constraint.h"
#include "types/type.h"

namespace colonnade {

inline constexpr std::string_view kDefaultDatabase = "default";

// Whose temporary table a table is. Permanent ones have 0.
using SessionId = uint64_t;

struct DatabaseInfo {
  std::string comment;
  std::map<std::string, std::string> properties;
};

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
  // What the query called its columns then. A `*` in it may stand for others by now.
  std::vector<std::string> query_columns;
  bool materialized = false;  // As declared. It stores no rows, and so is always current.
};

// A table as SQL knows it. It has a mapping, a view or a location, is attached, or else is managed.
struct SqlTable {
  std::span<const SqlColumn> data_columns() const {
    return std::span(columns).first(columns.size() - partition_columns);
  }
  bool is_managed() const { return !mapping && !view && location.empty() && !attached; }
  std::vector<Type> ColumnTypes() const;
  // A table property or, failing that, a SerDe property.
  std::optional<std::string_view> Property(std::string_view property) const;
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
  bool attached = false;  // It is a tablespace's, and read-only: see AttachedDatabase.
  std::string comment;
  // Kept as declared. LOAD DATA reads its file format from these.
  std::string stored_as;
  std::string serde;
  std::map<std::string, std::string> serde_properties;
  std::map<std::string, std::string> properties;
  std::vector<Constraint> constraints;
  SessionId session = 0;
  // Counts the changes that would make a statement that was analysed before them wrong.
  uint64_t revision = 0;
  // Set only in the copy that a changing statement reads: see TableEditor::Target.
  bool shows_row_ids = false;
};

// Throws kInvalid for an attached table.
void RequireChangeable(const SqlTable& table);

// Reads `hbase.columns.mapping` and the related properties of `table`, whose name and columns are
// set. Throws kInvalid or kUnsupported, naming the entry.
TableMapping ParseMapping(const SqlTable& table);

// These rewrite a mapped table's properties, and its mapping with them, after a rename.
void MapOtherWideTable(SqlTable& table, const TableName& wide_table);
// Throws kInvalid for a new name that a mapping cannot spell.
void MapOtherFamilies(SqlTable& table, const std::map<std::string, std::string>& new_names);

}  // namespace colonnade
