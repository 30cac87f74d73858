#include "expr/number/digits.h"

#include <fmt/format.h>

#include <algorithm>

#include "types/decimal.h"
#include "types/number.h"

namespace colonnade {

Digits::Digits(std::string_view text) : negative_(text.starts_with('-')) {
  if (negative_) text.remove_prefix(1);
  const size_t end = std::min(text.find_first_of("eE"), text.size());
  const size_t point = std::min(text.find('.'), end);
  digits_ = text.substr(0, end);
  digits_.erase(point, 1);
  point_ = static_cast<int>(point);
  if (end < text.size()) point_ += static_cast<int>(ParseInteger(text.substr(end + 1)).value_or(0));
  Trim();
}

Digits Digits::OfFloating(double value, TypeId type) {
  std::string text;
  AppendFloating(text, value, type);
  return Digits(text);
}

Digits Digits::OfDecimal(Int128 value, int scale) {
  std::string text;
  AppendDecimal(text, value, scale);
  return Digits(text);
}

int Digits::fraction_digits() const {
  return std::max(static_cast<int>(digits_.size()) - point_, 0);
}

void Digits::Round(int places, Rounding rounding) {
  const int kept = point_ + places;
  if (kept >= std::ssize(digits_)) return;
  const bool is_tie = At(kept) == '5' && kept + 1 == std::ssize(digits_);
  const bool stays_even = rounding == Rounding::kHalfEven && is_tie && At(kept - 1) % 2 == 0;
  const bool goes_up = rounding != Rounding::kDown && At(kept) >= '5' && !stays_even;
  digits_.resize(std::max(kept, 0));
  if (goes_up) {
    digits_.erase(digits_.find_last_not_of('9') + 1);
    if (digits_.empty()) {
      digits_ = "0";
      ++point_;
    }
    ++digits_.back();
  }
  Trim();
}

void Digits::AppendWhole(std::string& out, int min_digits, int group) const {
  for (int left = std::max(point_, min_digits); left > 0; --left) {
    out += At(point_ - left);
    if (group > 0 && left > 1 && (left - 1) % group == 0) out += ',';
  }
}

void Digits::AppendFraction(std::string& out, int min_digits) const {
  const int count = std::max(min_digits, fraction_digits());
  if (count > 0) out += '.';
  for (int i = 0; i < count; ++i) out += At(point_ + i);
}

std::string Digits::ToString() const {
  return is_zero() ? "0" : fmt::format("{}.{}e{}", negative_ ? "-" : "", digits_, point_);
}

char Digits::At(int index) const {
  return index >= 0 && index < std::ssize(digits_) ? digits_[index] : '0';
}

void Digits::Trim() {
  digits_.erase(digits_.find_last_not_of('0') + 1);
  const size_t zeros = std::min(digits_.find_first_not_of('0'), digits_.size());
  digits_.erase(0, zeros);
  point_ = is_zero() ? 0 : point_ - static_cast<int>(zeros);
}

}  // namespace colonnade
