#include "load/text_shape.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string>

#include "absl/strings/match.h"
#include "types/calendar.h"
#include "types/number.h"
#include "types/time_zone.h"

namespace colonnade {
namespace {

size_t TakeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && IsDigit(text[count])) ++count;
  text.remove_prefix(count);
  return count;
}

bool Take(std::string_view& text, char byte) {
  if (!text.starts_with(byte)) return false;
  text.remove_prefix(1);
  return true;
}

// `Z`, `UTC` or an offset. A name such as CST means different zones to different writers.
bool IsUnambiguousZone(std::string_view zone) {
  Take(zone, ' ');
  const bool is_offset = zone.starts_with('+') || zone.starts_with('-');
  return (is_offset || zone == "Z" || zone == "UTC") && TimeZone::Find(zone) != nullptr;
}

// yyyy-MM-dd, then perhaps a time of day and its zone. A tenth decimal place would be lost.
TextShape::Kind KindOfTime(std::string_view text) {
  constexpr size_t kDateBytes = std::string_view("yyyy-MM-dd").size();
  constexpr size_t kMaxBytes = std::string_view("yyyy-MM-dd HH:mm:ss.SSSSSSSSS").size();
  const auto* end =
      std::find_if(text.begin() + std::min(kDateBytes + 1, text.size()), text.end(),
                   [](char byte) { return !IsDigit(byte) && byte != ':' && byte != '.'; });
  const std::string_view local(text.begin(), end);
  if (!IsDigit(local.front()) || !IsDigit(local.back()) || local.size() > kMaxBytes ||
      !ParseTimestamp(local)) {
    return TextShape::kText;
  }
  if (end == text.end())
    return text.size() == kDateBytes ? TextShape::kDate : TextShape::kTimestamp;
  return IsUnambiguousZone({end, text.end()}) ? TextShape::kInstant : TextShape::kText;
}

TextShape::Kind KindOfWord(std::string_view text) {
  if (absl::EqualsIgnoreCase(text, "true") || absl::EqualsIgnoreCase(text, "false")) {
    return TextShape::kBoolean;
  }
  const bool is_double = text == "NaN" || text == "Infinity" || text == "-Infinity";
  return is_double ? TextShape::kScientific : TextShape::kText;
}

bool FitsBigInt(std::string_view text) {
  int64_t value = 0;
  return std::from_chars(text.begin(), text.end(), value).ec == std::errc();
}

// A number's magnitude as digits x 10^exponent, with no zero at either end of the digits.
struct Significand {
  explicit Significand(std::string_view text) {
    const size_t mark = std::min(text.find_first_of("eE"), text.size());
    std::string_view power = text.substr(std::min(mark + 1, text.size()));
    Take(power, '+');
    int written_exponent = 0;
    std::from_chars(power.begin(), power.end(), written_exponent);
    exponent = written_exponent;
    bool after_point = false;
    for (const char byte : text.substr(0, mark)) {
      after_point |= byte == '.';
      if (!IsDigit(byte)) continue;
      if (after_point) --exponent;
      if (byte != '0' || !digits.empty()) digits += byte;
    }
    for (; digits.ends_with('0'); ++exponent) digits.pop_back();
    if (digits.empty()) exponent = 0;
  }
  bool operator==(const Significand&) const = default;

  std::string digits;
  int64_t exponent = 0;
};

}  // namespace

TextShape ShapeOf(std::string_view text) {
  if (text.size() >= 10 && text[4] == '-' && text[7] == '-') return {KindOfTime(text)};

  std::string_view rest = text;
  Take(rest, '-');
  const bool leading_zero = rest.starts_with('0');
  TextShape shape{.kind = TextShape::kInteger, .whole_digits = TakeDigits(rest)};
  if (leading_zero && shape.whole_digits > 1) return {};
  if (Take(rest, '.')) {
    shape.kind = TextShape::kFraction;
    shape.scale = TakeDigits(rest);
    if (shape.scale == 0) return {};
  } else if (shape.whole_digits == 0) {
    return {KindOfWord(text)};
  }
  // Codes such as 12E45 have more than one digit before the letter.
  if (shape.whole_digits == 1 && (Take(rest, 'e') || Take(rest, 'E'))) {
    shape.kind = TextShape::kScientific;
    if (!Take(rest, '-')) Take(rest, '+');
    if (TakeDigits(rest) == 0) return {};
  }
  if (!rest.empty()) return {};
  if (shape.kind == TextShape::kInteger) {
    if (text == "-0") shape.kind = TextShape::kFraction;
    if (shape.whole_digits > std::numeric_limits<int64_t>::digits10 && !FitsBigInt(text)) return {};
  }
  return shape;
}

bool SurvivesDouble(std::string_view text, const TextShape& shape) {
  const size_t digits = shape.whole_digits + shape.scale;
  if (digits == 0) return true;  // NaN or Infinity.
  if (shape.kind != TextShape::kScientific && digits <= std::numeric_limits<double>::digits10) {
    return true;
  }
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) return false;
  std::array<char, 32> buffer{};
  const std::string_view printed(buffer.begin(),
                                 std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  return printed == text || Significand(printed) == Significand(text);
}

int64_t ScaleNeeded(std::string_view text) { return -Significand(text).exponent; }

}  // namespace colonnade
