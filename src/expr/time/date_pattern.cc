#include "expr/time/date_pattern.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "types/calendar.h"
#include "types/decimal.h"
#include "types/number.h"

namespace colonnade {
namespace {

constexpr std::string_view kLetters = "yMdDQEaHhmsS";
constexpr size_t kFractionDigits = 9;
constexpr std::array<std::string_view, 13> kMonthNames = {
    "",     "January", "February",  "March",   "April",    "May",     "June",
    "July", "August",  "September", "October", "November", "December"};
constexpr std::array<std::string_view, 2> kHalfDayNames = {"AM", "PM"};

// The value of a letter's field. For one that has names, it is a place in NamesOf.
int64_t FieldOf(Int128 timestamp, char letter) {
  const int64_t date = DateOf(timestamp);
  const std::chrono::year_month_day civil = CivilOf(date);
  const int64_t seconds = NanosOfDay(timestamp) / kNanosPerSecond;
  switch (letter) {
    case 'y':
      return int{civil.year()};
    case 'M':
      return unsigned{civil.month()};
    case 'd':
      return unsigned{civil.day()};
    case 'D':
      return date - DateOf(civil.year() / 1 / 1) + 1;
    case 'Q':
      return (unsigned{civil.month()} + 2) / 3;
    case 'E':
      return std::chrono::weekday(civil).c_encoding();
    case 'a':
      return seconds / (kSecondsPerDay / 2);
    case 'H':
      return seconds / 3600;
    case 'h':
      return (seconds / 3600 + 11) % 12 + 1;
    case 'm':
      return seconds / 60 % 60;
    case 's':
      return seconds % 60;
    default:
      return NanosOfDay(timestamp) % kNanosPerSecond;
  }
}

// Empty for a field that is written as a number.
std::span<const std::string_view> NamesOf(char letter, size_t width) {
  if (letter == 'M' && width >= 3) return kMonthNames;
  if (letter == 'E') return kDayNames;
  if (letter == 'a') return kHalfDayNames;
  return {};
}

std::string_view Shorten(std::string_view name, size_t width) {
  return width >= 4 ? name : name.substr(0, 3);
}

std::optional<int64_t> TakeField(std::string_view& text, char letter, size_t width) {
  const std::span<const std::string_view> names = NamesOf(letter, width);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = Shorten(names[i], width);
    if (!name.empty() && absl::StartsWithIgnoreCase(text, name)) {
      text.remove_prefix(name.size());
      return i;
    }
  }
  const size_t most = width > 1 || letter == 'S' ? width : letter == 'y' ? 4 : 2;
  size_t count = 0;
  while (count < std::min(most, text.size()) && IsDigit(text[count])) ++count;
  if (!names.empty() || count < width) return std::nullopt;
  const int64_t value = ParseInteger(text.substr(0, count)).value_or(0);
  text.remove_prefix(count);
  if (letter == 'S') return value * kPowersOfTen[kFractionDigits - width];
  return letter == 'y' && width == 2 ? 2000 + value : value;
}

}  // namespace

DatePattern::DatePattern(std::string_view pattern) {
  bool quoted = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (pattern.substr(i).starts_with("''")) {
      parts_.push_back({.literal = pattern[i++]});
    } else if (c == '\'') {
      quoted = !quoted;
    } else if (quoted || !absl::ascii_isalpha(c)) {
      parts_.push_back({.literal = c});
    } else {
      const size_t width = std::min(pattern.find_first_not_of(c, i), pattern.size()) - i;
      const char letter = c == 'u' ? 'y' : c;
      if (kLetters.find(letter) == std::string_view::npos || width > kFractionDigits) {
        Fail(ErrorCode::kUnsupported, "`{}` in the date pattern '{}' is not supported yet",
             pattern.substr(i, width), pattern);
      }
      parts_.push_back({letter, width});
      i += width - 1;
    }
  }
}

std::string DatePattern::Format(Int128 timestamp) const {
  std::string out;
  for (const auto& [letter, width, literal] : parts_) {
    if (letter == 0) {
      out += literal;
      continue;
    }
    int64_t value = FieldOf(timestamp, letter);
    if (letter == 'y' && width == 2) value %= 100;
    if (letter == 'S') value /= static_cast<int64_t>(kPowersOfTen[kFractionDigits - width]);
    if (const auto names = NamesOf(letter, width); !names.empty()) {
      out += Shorten(names[value], width);
    } else {
      fmt::format_to(std::back_inserter(out), "{:0{}}", value, width);
    }
  }
  return out;
}

std::optional<Int128> DatePattern::Parse(std::string_view text) const {
  std::array<std::optional<int64_t>, kLetters.size()> fields;
  for (const auto& [letter, width, literal] : parts_) {
    if (letter != 0) {
      const std::optional<int64_t> field = TakeField(text, letter, width);
      if (!field) return std::nullopt;
      fields[kLetters.find(letter)] = field;
    } else if (text.starts_with(literal)) {
      text.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  if (!text.empty()) return std::nullopt;
  const auto field = [&fields](char letter, int64_t absent) {
    return static_cast<int>(fields[kLetters.find(letter)].value_or(absent));
  };
  const int64_t date = DateOf(std::chrono::year(field('y', 1970)) / field('M', 1) / field('d', 1)) +
                       (fields[kLetters.find('d')] ? 0 : field('D', 1) - 1);
  const int64_t hour = field('H', field('h', 0) % 12 + 12 * field('a', 0));
  const int64_t seconds = ((date * 24 + hour) * 60 + field('m', 0)) * 60 + field('s', 0);
  const auto timestamp = ValidTimestamp(Int128{seconds} * kNanosPerSecond + field('S', 0));
  // A field that was out of range, or at odds with another, does not read back.
  for (size_t i = 0; timestamp && i < fields.size(); ++i) {
    if (fields[i] && fields[i] != FieldOf(*timestamp, kLetters[i])) return std::nullopt;
  }
  return timestamp;
}

}  // namespace colonnade
