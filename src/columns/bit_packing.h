#pragma once

// Integers of 0 to 32 bits, in packs of kBatchRows. A pack is 64 interleaved lanes of 32-bit
// words, and value i is the (i / 64)th field of lane i % 64. Neighbouring values thus share their
// shift, so any vector width unpacks them with plain loads and no shuffles.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "types/vector.h"

namespace colonnade {

// Appends whole packs. Requires that each value fits `width` bits.
void AppendPacked(std::string& out, std::span<const uint32_t> values, unsigned width);

// A view of packed values.
class PackedInts {
 public:
  static constexpr size_t kLanes = kBatchRows / 32;

  PackedInts(const char* bytes, unsigned width)
      : words_(reinterpret_cast<const uint32_t*>(bytes)), width_(width) {}

  static size_t ByteSize(size_t count, unsigned width) {
    return (count + kBatchRows - 1) / kBatchRows * kLanes * width * sizeof(uint32_t);
  }

  // Writes the kBatchRows values of one pack, each plus `base`.
  void Unpack(size_t pack, uint32_t base, uint32_t* out) const;

  // Asks for the memory of a pack, which may lie past the last.
  void Prefetch(size_t pack) const {
    for (size_t word = 0; word < kLanes * width_; word += 16)
      __builtin_prefetch(words_ + pack * kLanes * width_ + word, 0, 2);
  }

  uint32_t operator[](size_t index) const {
    if (width_ == 0) return 0;
    const size_t bit = index / kLanes * width_;
    const uint32_t* word = words_ + bit / 32 * kLanes + index % kLanes;
    // Rereading the same word when the field does not straddle two avoids a branch.
    const uint64_t next = word[bit % 32 + width_ > 32 ? kLanes : 0];
    return static_cast<uint32_t>((*word | next << 32) >> (bit % 32)) & mask();
  }

 private:
  uint32_t mask() const { return static_cast<uint32_t>((uint64_t{1} << width_) - 1); }

  const uint32_t* words_;
  unsigned width_;
};

}  // namespace colonnade
