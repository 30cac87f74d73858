#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "types/vector.h"

namespace colonnade {

class RowMask;
class Segment;

// A segment as one table holds it at one moment.
struct TablePart {
  std::shared_ptr<const Segment> segment;
  // The rows that later writes replaced or deleted. May be nullptr.
  std::shared_ptr<const RowMask> mask;
  // Values that all its rows share, which are not stored. They are the table's last columns, but
  // for the segment's last `stored_after`.
  std::vector<Value> partition;
  size_t stored_after = 0;
  // The id of its first row. The others follow.
  int64_t first_row_id = 0;
};

// Where the parts keep the row keys that they are sorted by.
struct KeyOrder {
  uint32_t stored_column = 0;
  // The table's column that shows the key: as it is, or read as an integer.
  uint32_t table_column = 0;
};

// A table's rows at one moment. Immutable, and valid whatever happens to the table later.
struct TableData {
  size_t LiveRows() const;

  // A part's first stored columns are the table's, in this order.
  std::vector<Type> types;
  std::vector<TablePart> parts;
  std::optional<KeyOrder> key_order;
  // Whether the last of `types`, after any partition columns, is a BIGINT that gives each row's id.
  bool shows_row_ids = false;
};

}  // namespace colonnade
