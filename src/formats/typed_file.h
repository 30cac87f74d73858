#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "scan/value_ranges.h"
#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// One pass over a file that declares its columns and their types: Parquet or ORC. For one thread
// at a time, though several may read its pieces at once. Errors name the file.
class TypedFile {
 public:
  struct Wanted {
    size_t column = 0;
    // Rows in which the column is NULL, or outside these, may be left out. Never empty.
    std::optional<std::vector<ValueRange>> ranges;
  };

  // A row group or a stripe. It keeps the file open.
  struct Piece {
    std::unique_ptr<BatchSource> rows;
    // How many rows of the file come before it. Meaningless if any column has ranges.
    uint64_t first_row = 0;
  };

  virtual ~TypedFile() = default;

  // Named as in the file. One that no SQL type holds is kVoid.
  virtual const std::vector<Field>& columns() const = 0;
  virtual uint64_t row_count() const = 0;

  // Call once, before NextPiece, with columns that ascend. Throws kUnsupported for a kVoid one.
  virtual void Select(std::span<const Wanted> wanted) = 0;
  virtual std::optional<Piece> NextPiece() = 0;
};

}  // namespace colonnade
