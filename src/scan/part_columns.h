#pragma once

#include <cstddef>

#include "columns/segment.h"
#include "expr/expr.h"
#include "scan/table_data.h"

namespace colonnade {

// A table's columns as one part holds them. A partition column counts as coded, with one code, and
// the column of row ids as plain.
class PartColumns {
 public:
  PartColumns(const TableData& table, const TablePart& part)
      : part_(part),
        column_count_(table.types.size()),
        row_id_column_(column_count_ - (table.shows_row_ids ? 1 : 0)) {}

  const TablePart& part() const { return part_; }
  size_t rows() const { return part_.segment->rows(); }
  size_t column_count() const { return column_count_; }

  // nullptr for a partition column, and for the row ids.
  const Column* stored(ColumnId id) const {
    if (id < first_partition_column()) return &part_.segment->column(id);
    const bool is_after = id >= row_id_column_ - part_.stored_after && id < row_id_column_;
    return is_after ? &part_.segment->column(id - part_.partition.size()) : nullptr;
  }
  bool coded(ColumnId id) const { return stored(id) ? stored(id)->coded() : id != row_id_column_; }
  size_t code_count(ColumnId id) const { return stored(id) ? stored(id)->code_count() : 1; }
  Vector Dictionary(ColumnId id, const Type& type) const {
    return stored(id) ? stored(id)->Dictionary(type) : Vector::Repeat(type, partition_value(id), 1);
  }
  const Value& partition_value(ColumnId id) const {
    return part_.partition[id - first_partition_column()];
  }

 private:
  size_t first_partition_column() const {
    return row_id_column_ - part_.stored_after - part_.partition.size();
  }

  const TablePart& part_;
  size_t column_count_;
  size_t row_id_column_;  // Past the last column if there is none.
};

}  // namespace colonnade
