#pragma once

// Single decimals. A decimal is an integer, and its type's scale says where the point goes.

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace colonnade {

inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, Type::kMaxPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

// The decimal that holds every value of an integer or decimal type.
Type DecimalTypeOf(const Type& exact);

inline bool FitsPrecision(Int128 value, int precision) {
  return value < kPowersOfTen[precision] && value > -kPowersOfTen[precision];
}

// Rounds halves away from zero. Requires divisor != 0.
template <typename T>
T DivideRounded(const T& value, const T& divisor) {
  if constexpr (std::is_same_v<T, Int128>) {
    // The processor divides 64 bits itself.
    if (FitsPrecision(value, 18) && FitsPrecision(divisor, 18)) {
      return DivideRounded(static_cast<int64_t>(value), static_cast<int64_t>(divisor));
    }
  }
  const auto magnitude = [](const T& x) { return x < 0 ? T(-x) : x; };
  T quotient = value / divisor;
  const T rest = magnitude(value - quotient * divisor);
  if (rest < magnitude(divisor) - rest) return quotient;
  return (value < 0) == (divisor < 0) ? T(quotient + 1) : T(quotient - 1);
}

// These three round halves away from zero, and return nothing if `to` cannot hold the result.
std::optional<Int128> Rescale(Int128 value, int scale, const Type& to);
// Ignores surrounding blanks, and reads an exponent.
std::optional<Int128> ParseDecimal(std::string_view text, const Type& to);
// Converts the digits that a FLOAT or DOUBLE prints as.
std::optional<Int128> FloatingToDecimal(double value, TypeId from, const Type& to);

// The integer nearest to value * 10^scale, if the double's own arithmetic leaves no doubt of it.
std::optional<int64_t> RoundIfClear(double value, int scale);

// The nearest FLOAT or DOUBLE.
double DecimalToFloating(Int128 value, int scale, TypeId to);

// Always writes `scale` digits after the point.
void AppendDecimal(std::string& out, Int128 value, int scale);
// Without trailing zeros in the fraction.
void AppendShortDecimal(std::string& out, Int128 value, int scale);

}  // namespace colonnade
