#pragma once

// Single integers and floating-point numbers, with Java's rules.

#include <bit>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace colonnade {

inline bool IsDigit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

// The width of an integer type.
inline int BitsOf(const Type& type) {
  return 8 << (static_cast<int>(type.id) - static_cast<int>(TypeId::kTinyInt));
}

// Keeps the low bits of a number, as a signed number. Masks, because AVX2 has no signed shift.
class Wrapper {
 public:
  explicit Wrapper(const Type& integer_type) : sign_(uint64_t{1} << (BitsOf(integer_type) - 1)) {}

  int64_t operator()(uint64_t value) const {
    return static_cast<int64_t>(((value + sign_) & (2 * sign_ - 1)) - sign_);
  }
  bool Holds(int64_t value) const { return (*this)(value) == value; }

 private:
  uint64_t sign_;
};

// Equals static_cast<double>, for which AVX2 has no instruction. Each half of the integer becomes
// the mantissa of a double, so only the last addition rounds.
inline double ToDouble(int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  const auto high = std::bit_cast<double>((bits >> 32) ^ 0x4530000080000000);
  const auto low = std::bit_cast<double>((bits & 0xffffffff) | 0x4330000000000000);
  return (high - (0x1p84 + 0x1p63 + 0x1p52)) + low;
}

// Drops the fraction. NaN gives 0, and a value out of range the nearest limit.
template <typename Integer>
Integer Saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  if (value <= static_cast<double>(Limits::min())) return Limits::min();
  return value == value ? static_cast<Integer>(value) : 0;
}

// Removes spaces and control characters from both ends.
inline std::string_view TrimBlanks(std::string_view text) {
  while (!text.empty() && static_cast<uint8_t>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<uint8_t>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

// Reads a sign, digits, and a fraction, which is dropped.
std::optional<int64_t> ParseInteger(std::string_view text);

// These ignore surrounding blanks, and read `NaN`, `Infinity` and the suffixes `d` and `f`.
std::optional<double> ParseDouble(std::string_view text);
std::optional<double> ParseFloat(std::string_view text);

// The fewest digits that read back as the same FLOAT or DOUBLE: `-7.0`, `3.14E8`.
void AppendFloating(std::string& out, double value, TypeId type);

}  // namespace colonnade
