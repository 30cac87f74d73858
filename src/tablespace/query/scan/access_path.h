#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "tablespace/format/stored_table.h"
#include "tablespace/query/scan/condition.h"

namespace colonnade::tablespace {

// A table as a query sees it: one partition's rows, or those of several one after another, whose
// rowids then count from 1 through them all.
struct TableView {
  const TableSchema& schema() const { return typical->schema(); }

  std::span<const StoredTable* const> parts;
  // Plans go by this one, so that a statement has the same plan in every partition.
  const StoredTable* typical = nullptr;
};

// Columns as SQLite counts them: a bit for each of the first 63, and the last for any other.
inline constexpr uint64_t kOtherColumns = uint64_t{1} << 63;
inline uint64_t ColumnBit(const TableSchema& table, uint32_t column) {
  return column == table.rowid_column() || column >= 63 ? kOtherColumns : uint64_t{1} << column;
}

struct PathRequest {
  // Only their columns, tests and collations matter.
  std::span<const Condition> conditions;
  // An order that would save work.
  std::span<const KeyColumn> order;
  bool any_direction = false;  // Whether it only has to bring equal rows together.
  uint64_t columns = 0;        // Those that are read, apart from the conditions'.
  bool order_shows = true;     // Whether the result may depend on the order of the rows.
};

// The order in which a table is read.
struct AccessPath {
  bool operator==(const AccessPath&) const = default;

  std::optional<size_t> index;  // With none, by rowid.
  bool reverse = false;
  bool covering = false;      // Whether the index has all the columns that are read.
  bool ordered = false;       // Whether the rows come in the order asked for.
  size_t fixed_parts = 0;     // How many columns of the key the conditions give values for.
  size_t narrowed_parts = 0;  // The same, and one more if they bound the next.
};

struct PathChoice {
  AccessPath path;
  double rows = 0;  // That it is likely to visit.
  double cost = 0;  // In rows of a plain scan.
};

// Where costs are alike it chooses as SQLite does, so that rows come in SQLite's order.
PathChoice ChoosePath(const TableView& table, const PathRequest& request);

}  // namespace colonnade::tablespace
