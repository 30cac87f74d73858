#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tablespace/format/datum.h"
#include "types/type.h"

namespace colonnade::tablespace {

enum class Affinity : uint8_t { kNone, kText, kNumeric, kInteger, kReal };

// By SQLite's rules for the name of a type.
Affinity AffinityOf(std::string_view declared_type);

struct ColumnSchema {
  bool operator==(const ColumnSchema&) const = default;
  // As segments hold it and HiveQL sees it: BIGINT, DOUBLE (for kNumeric too) or STRING.
  Type type() const;

  std::string name;
  Affinity affinity = Affinity::kNone;
  Collation collation = Collation::kBinary;
};

struct KeyColumn {
  bool operator==(const KeyColumn&) const = default;

  uint32_t column = 0;
  Collation collation = Collation::kBinary;
  bool descending = false;  // NULL is the least value, so it then comes last.
};

// An order in which rows can be searched. It takes no space if they were inserted in that order.
struct IndexSchema {
  bool operator==(const IndexSchema&) const = default;

  std::string name;  // Empty for the insertion order, which SQL does not show.
  std::vector<KeyColumn> key;
};

struct TableSchema {
  bool operator==(const TableSchema&) const = default;
  // Ignores ASCII case.
  std::optional<uint32_t> FindColumn(std::string_view column) const;
  // The number by which the rowid goes among the columns.
  uint32_t rowid_column() const { return columns.size(); }
  Affinity affinity(uint32_t column) const {
    return column == rowid_column() ? Affinity::kInteger : columns[column].affinity;
  }
  Collation collation(uint32_t column) const {
    return column == rowid_column() ? Collation::kBinary : columns[column].collation;
  }

  std::string name;
  std::vector<ColumnSchema> columns;
  std::vector<IndexSchema> indexes;
  bool replicated = false;  // Whether each partition holds all its rows.
};

// A row of `sqlite_master`.
struct Definition {
  bool operator==(const Definition&) const = default;

  std::string type;  // table, index, view or trigger.
  std::string sql;
};

// The same in all the partitions of a tablespace. sqlite/staging.h makes one from SQL.
struct PartitionSchema {
  bool operator==(const PartitionSchema&) const = default;
  // Ignores ASCII case.
  std::optional<size_t> FindTable(std::string_view table) const;

  std::vector<TableSchema> tables;
  std::vector<Definition> definitions;  // In an order in which they can be run.
};

}  // namespace colonnade::tablespace
