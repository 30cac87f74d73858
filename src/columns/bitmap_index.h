#pragma once

// A column's bitmap index. Its values other than NULL are cut, in order, into bins: a frequent
// value has one to itself, and rare neighbours share one of up to 32 rows. The index is itself a
// segment, with a row for each bin:
//
//   0   the bin's lowest value
//   1   BIGINT: how many rows this bin and those before it hold
//   2   BINARY: the bin's rows, in Roaring's portable format. Empty if they are too many to repay.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "columns/segment.h"

namespace roaring {
class Roaring;
}  // namespace roaring

namespace colonnade {

// Row i holds values[codes[i]] or, with no codes, values[i]. Requires a type that CanIndex. Returns
// an empty string if every row is NULL.
std::string BuildBitmapIndex(const Vector& values, std::span<const uint32_t> codes);

bool CanIndex(const Type& type);

// A view of Column::index(). Thread-safe.
class BitmapIndex {
 public:
  // A scan of codes is faster than bitmaps that hold more than one row in so many.
  static constexpr size_t kMinRowsPerIndexed = 16;

  // From `begin` up to but without `end`.
  struct Bins {
    uint32_t begin = 0;
    uint32_t end = 0;
  };

  // `rows` are those of the indexed segment. Each call may throw kDamaged.
  BitmapIndex(const Segment& bins, const Type& type, size_t rows);

  // Those that may hold a value from `low` to `high`. A NULL bound is no bound.
  Bins Find(const Value& low, const Value& high) const;
  size_t CountRows(Bins bins) const;
  // The value of each of the bins, if each is known to have only one.
  std::optional<Vector> SoleValues(std::span<const uint32_t> bins) const;
  // Requires that they hold at most one of the column's rows in kMinRowsPerIndexed.
  roaring::Roaring Rows(std::span<const uint32_t> bins) const;

 private:
  uint32_t BinsStartingBy(const Value& value) const;
  size_t RowsBefore(uint32_t bin) const;

  const Segment& bins_;
  const Type& type_;
  size_t rows_;
};

}  // namespace colonnade
