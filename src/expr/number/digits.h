#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "types/type.h"

namespace colonnade {

enum class Rounding : uint8_t { kHalfUp, kHalfEven, kDown };

// A finite number as decimal digits, of any size, to be rounded and laid out.
class Digits {
 public:
  // `text` is a number, with an optional fraction and exponent.
  explicit Digits(std::string_view text);
  // The digits that a FLOAT or DOUBLE prints as.
  static Digits OfFloating(double value, TypeId type);
  static Digits OfDecimal(Int128 value, int scale);

  bool negative() const { return negative_; }
  bool is_zero() const { return digits_.empty(); }
  // The power of ten of the first digit, or 0 for zero.
  int exponent() const { return is_zero() ? 0 : point_ - 1; }
  int fraction_digits() const;

  // Multiplies by a power of ten.
  void Shift(int places) { point_ += is_zero() ? 0 : places; }
  void Round(int places, Rounding rounding);

  // These leave out the sign, and pad with zeros. A comma goes between groups, unless `group` is 0.
  void AppendWhole(std::string& out, int min_digits, int group) const;
  void AppendFraction(std::string& out, int min_digits) const;
  // As ParseDouble and ParseDecimal read it.
  std::string ToString() const;

 private:
  char At(int index) const;
  void Trim();

  // The value is 0.digits times 10^point. No zero leads or trails.
  std::string digits_;
  int point_ = 0;
  bool negative_ = false;
};

}  // namespace colonnade
