#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <vector>

#include "types/vector.h"

namespace colonnade {

inline constexpr uint64_t kSignBit = uint64_t{1} << 63;

// A number that never orders two values wrongly. Long strings and wide integers may tie.
inline uint64_t OrderedBits(int64_t value) { return static_cast<uint64_t>(value) ^ kSignBit; }

inline uint64_t OrderedBits(Int128 value) {
  return OrderedBits(static_cast<int64_t>(std::clamp<Int128>(value, INT64_MIN, INT64_MAX)));
}

// The two zeros are equal, and NaN is the greatest.
inline uint64_t OrderedBits(double value) {
  const auto bits = std::bit_cast<uint64_t>(value + 0.0);
  return value != value ? UINT64_MAX : (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

inline uint64_t OrderedBits(std::string_view value) {
  uint64_t word = 0;
  value.copy(reinterpret_cast<char*>(&word), sizeof word);
  return __builtin_bswap64(word);
}

// The places of the values that are not NULL, in ascending order of value.
std::vector<uint32_t> AscendingPlaces(const Vector& values);

}  // namespace colonnade
