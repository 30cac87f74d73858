#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/buffer.h"
#include "types/vector.h"

namespace colonnade {

// The least and the greatest of some integers. With none, min is above max.
struct IntegerBounds {
  // NULLs do not count.
  void Cover(const Vector& integers);
  uint64_t spread() const {
    return min > max ? 0 : static_cast<uint64_t>(max) - static_cast<uint64_t>(min);
  }

  int64_t min = std::numeric_limits<int64_t>::max();
  int64_t max = std::numeric_limits<int64_t>::min();
};

// Numbers integers that lie close together, by a table with a place for each that might come.
class NearIntegers {
 public:
  // `known` has the values that have numbers already, by number. They lie within `bounds`.
  NearIntegers(const IntegerBounds& bounds, const Vector& known);

  bool Holds(const IntegerBounds& bounds) const;
  size_t bytes() const { return (places_ + 1) * sizeof(uint32_t); }

  // Writes the number of each value, whose bounds it must hold. Appends the new ones to `known`.
  void Intern(const Vector& values, uint32_t* ids, VectorBuilder& known);

 private:
  void FindPlaces(const Vector& values, uint32_t* places) const;

  // With room on both sides, so that a run of growing values seldom needs a new table.
  size_t places_;
  uint64_t first_;
  // A value's number plus 1, or 0. NULL has the place after the last.
  Buffer<uint32_t> table_;
};

}  // namespace colonnade
