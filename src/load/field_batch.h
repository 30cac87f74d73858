#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <vector>

#include "load/chunk_reader.h"
#include "types/vector.h"

namespace colonnade {

// How many rows of so many columns to gather before handing them on.
inline size_t RowsPerBatch(size_t columns) {
  constexpr size_t kMaxFields = size_t{128} << 10;
  return std::clamp<size_t>(kMaxFields / std::max<size_t>(columns, 1), 1, kBatchRows);
}

// STRING columns being filled with views of one chunk, which they keep alive.
class FieldBatch {
 public:
  FieldBatch(const Chunk& chunk, size_t columns) : capacity_(RowsPerBatch(columns)) {
    for (size_t i = 0; i < columns; ++i) {
      Vector& column = columns_.emplace_back(TypeId::kString, capacity_);
      column.Keep(chunk.bytes);
      values_.push_back(column.mutable_values<std::string_view>());
    }
  }

  size_t capacity() const { return capacity_; }

  void Set(size_t column, size_t row, std::string_view text) { values_[column][row] = text; }
  void SetNull(size_t column, size_t row) {
    values_[column][row] = {};
    columns_[column].mutable_nulls()[row] = 1;
  }

  // Every field of the first `rows` rows must have been set.
  Batch Finish(size_t rows) const { return Batch{.columns = columns_}.Slice(0, rows); }

 private:
  size_t capacity_;
  std::vector<Vector> columns_;
  std::vector<std::string_view*> values_;
};

}  // namespace colonnade
