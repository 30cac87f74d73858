#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/buffer.h"
#include "columns/near_integers.h"
#include "types/vector.h"

namespace colonnade {

// Numbers distinct values 0, 1, 2... in order of first sight. NULL is a value, and doubles are
// told apart by their bits. It takes whole vectors so that it can overlap their cache misses.
class ValueIndex {
 public:
  explicit ValueIndex(const Type& type) : values_(type) {}

  // Writes the number of each value.
  void Intern(const Vector& values, uint32_t* ids);
  // Promises that no new value will come. Intern then changes nothing, so threads may share it.
  void Freeze() { frozen_ = true; }

  size_t size() const { return values_.size(); }
  size_t bytes() const;
  // By number.
  Vector values() const { return values_.storage().Slice(0, size()); }

 private:
  static constexpr size_t kFewestSlots = 16;

  template <typename T>
  void InternAs(const Vector& values, uint32_t* ids);
  template <typename T>
  void Add(T value, const std::shared_ptr<const void>& lender);
  void ChooseTable(const Vector& integers);
  void HashKnownIntegers();
  uint32_t NullId();
  void Grow();

  VectorBuilder values_;
  // Open addressing. A slot is 0, or a hash above the value's number plus 1.
  size_t slot_count_ = kFewestSlots;
  Buffer<uint64_t> slots_ = Buffer<uint64_t>::Zeroed(kFewestSlots);
  // Stands in for the slots and null_id_ while the values are integers that lie close together.
  std::optional<NearIntegers> near_;
  IntegerBounds bounds_;
  std::optional<uint32_t> null_id_;
  size_t string_bytes_ = 0;
  bool frozen_ = false;
};

}  // namespace colonnade
