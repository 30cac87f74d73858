#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/zeroed_array.h"
#include "types/vector.h"

namespace colonnade {

// Numbers distinct values 0, 1, 2... in order of first sight. NULL is a value, and doubles are
// told apart by their bits. It takes whole vectors so that it can overlap their cache misses.
class ValueIndex {
 public:
  explicit ValueIndex(Type type) : values_(std::move(type)), slots_(slot_count_) {}

  // Writes the number of each value.
  void Intern(const Vector& values, uint32_t* ids);

  size_t size() const { return values_.size(); }
  size_t bytes() const { return slot_count_ * sizeof(uint64_t) + value_bytes_; }
  // By number.
  Vector values() const { return values_.storage().Slice(0, size()); }

 private:
  template <typename T>
  void InternAs(const Vector& values, uint32_t* ids);
  uint32_t NullId();
  void Grow();

  VectorBuilder values_;
  // Open addressing. A slot is 0, or a hash above the value's number plus 1.
  size_t slot_count_ = 16;
  ZeroedArray<uint64_t> slots_;
  std::optional<uint32_t> null_id_;
  size_t value_bytes_ = 0;
};

}  // namespace colonnade
