#include "types/number.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace colonnade {
namespace {

template <typename T>
[[gnu::flatten]] std::optional<double> ParseFloating(std::string_view text) {
  constexpr auto kFormat = fast_float::chars_format::general | fast_float::chars_format::no_infnan |
                           fast_float::chars_format::allow_leading_plus;
  text = TrimBlanks(text);
  T value = 0;
  const char* end = text.data() + text.size();
  auto [stop, error] = fast_float::from_chars(text.data(), end, value, kFormat);
  // Out of range, the value is infinity or zero, as in Java.
  if (error != std::errc::invalid_argument) {
    const bool has_suffix = stop + 1 == end && ((*stop | 0x20) == 'd' || (*stop | 0x20) == 'f');
    return stop == end || has_suffix ? std::optional<double>(value) : std::nullopt;
  }
  if (text == "NaN") return std::numeric_limits<double>::quiet_NaN();
  if (text == "Infinity" || text == "+Infinity") return std::numeric_limits<double>::infinity();
  if (text == "-Infinity") return -std::numeric_limits<double>::infinity();
  return std::nullopt;
}

// Java 8 prints an integer too large for its type to hold each one, but within 63 bits, in full,
// less only the digits that lie wholly below its precision.
bool AppendLargeInteger(std::string& out, double value, TypeId type) {
  const int mantissa_bits = type == TypeId::kFloat ? 24 : 53;
  if (std::abs(value) < static_cast<double>(int64_t{1} << mantissa_bits) ||
      std::abs(value) >= 0x1p63) {
    return false;
  }
  const auto integer = static_cast<uint64_t>(std::abs(value));
  const uint64_t doubt = std::bit_floor(integer) >> (mantissa_bits + 1);
  uint64_t unit = 1;
  while (unit * 10 <= doubt) unit *= 10;
  const std::string digits = std::to_string((integer + unit / 2) / unit * unit);
  if (value < 0) out += '-';
  out.append(digits, 0, 1).append(".");
  out.append(digits, 1, std::max<size_t>(digits.find_last_not_of('0'), 1));
  out += 'E' + std::to_string(digits.size() - 1);
  return true;
}

}  // namespace

std::optional<int64_t> ParseInteger(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = text.substr(std::min(whole.size() + 1, text.size()));
  if ((whole.empty() && fraction.empty()) || !std::ranges::all_of(fraction, IsDigit)) {
    return std::nullopt;
  }
  int64_t value = 0;
  for (const char c : whole) {
    if (!IsDigit(c) || __builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, negative ? '0' - c : c - '0', &value)) {
      return std::nullopt;
    }
  }
  return value;
}

std::optional<double> ParseDouble(std::string_view text) { return ParseFloating<double>(text); }

std::optional<double> ParseFloat(std::string_view text) { return ParseFloating<float>(text); }

void AppendFloating(std::string& out, double value, TypeId type) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    return;
  }
  if (AppendLargeInteger(out, value, type)) return;
  const bool plain = value == 0 || (std::abs(value) >= 1e-3 && std::abs(value) < 1e7);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 32> buffer;
  const char* end =
      type == TypeId::kFloat
          ? std::to_chars(buffer.begin(), buffer.end(), static_cast<float>(value), format).ptr
          : std::to_chars(buffer.begin(), buffer.end(), value, format).ptr;
  const std::string_view text(buffer.data(), end);
  const std::string_view mantissa = text.substr(0, text.find('e'));
  out += mantissa;
  if (mantissa.find('.') == std::string_view::npos) out += ".0";
  if (plain) return;
  out += text[mantissa.size() + 1] == '-' ? "E-" : "E";
  out += text.substr(text.find_first_not_of('0', mantissa.size() + 2));
}

}  // namespace colonnade
