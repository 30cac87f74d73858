#include "types/calendar.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>

#include "types/number.h"

namespace colonnade {
namespace {

bool Take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

// Takes 1 to `max_digits` digits. Returns -1 if there is none.
int TakeNumber(std::string_view& text, size_t max_digits) {
  int value = 0;
  size_t count = 0;
  for (; count < max_digits && count < text.size() && IsDigit(text[count]); ++count) {
    value = value * 10 + (text[count] - '0');
  }
  text.remove_prefix(count);
  return count == 0 ? -1 : value;
}

std::optional<int64_t> TakeDate(std::string_view& text) {
  const int year = TakeNumber(text, 4);
  const int month = Take(text, '-') ? TakeNumber(text, 2) : -1;
  const int day = Take(text, '-') ? TakeNumber(text, 2) : -1;
  if (year < 1 || month < 1 || day < 1) return std::nullopt;
  const std::chrono::year_month_day civil = std::chrono::year(year) / month / day;
  if (!civil.ok() || (!text.empty() && IsDigit(text.front()))) return std::nullopt;
  return DateOf(civil);
}

std::optional<int64_t> ParseNanosOfDay(std::string_view text) {
  const int64_t hour = TakeNumber(text, 2);
  const int64_t minute = Take(text, ':') ? TakeNumber(text, 2) : -1;
  const int64_t second = Take(text, ':') ? TakeNumber(text, 2) : 0;
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 59) {
    return std::nullopt;
  }
  int64_t nanos = ((hour * 60 + minute) * 60 + second) * kNanosPerSecond;
  if (Take(text, '.')) {
    for (int64_t unit = kNanosPerSecond / 10; !text.empty() && IsDigit(text.front()); unit /= 10) {
      nanos += unit * TakeNumber(text, 1);
    }
  }
  Take(text, 'Z');
  return text.empty() ? std::optional(nanos) : std::nullopt;
}

void WriteTwoDigits(char* out, unsigned value) {
  out[0] = static_cast<char>('0' + value / 10 % 10);
  out[1] = static_cast<char>('0' + value % 10);
}

}  // namespace

std::optional<int64_t> ValidDate(int64_t date) {
  return date >= kFirstDay && date <= kLastDay ? std::optional(date) : std::nullopt;
}

std::optional<Int128> ValidTimestamp(Int128 timestamp) {
  const bool valid = timestamp >= Int128{kFirstDay} * kNanosPerDay &&
                     timestamp < Int128{kLastDay + 1} * kNanosPerDay;
  return valid ? std::optional(timestamp) : std::nullopt;
}

std::optional<int64_t> ParseDate(std::string_view text) {
  text = TrimBlanks(text);
  return TakeDate(text);
}

std::optional<Int128> ParseTimestamp(std::string_view text) {
  text = TrimBlanks(text);
  const std::optional<int64_t> date = TakeDate(text);
  if (!text.empty() && !Take(text, ' ') && !Take(text, 'T')) return std::nullopt;
  const std::optional<int64_t> nanos = text.empty() ? 0 : ParseNanosOfDay(text);
  if (!date || !nanos) return std::nullopt;
  return Int128{*date} * kNanosPerDay + *nanos;
}

std::string_view WithoutZone(std::string_view text) {
  const size_t end = text.find_first_of("+- ", text.find(':'));
  if (end == std::string_view::npos) return text;
  std::string_view zone = TrimBlanks(text.substr(end));
  if (zone.starts_with("GMT") || zone.starts_with("UTC")) zone.remove_prefix(3);
  if ((Take(zone, '+') || Take(zone, '-')) && TakeNumber(zone, 4) >= 0 && Take(zone, ':')) {
    TakeNumber(zone, 2);
  }
  const bool is_region = zone.find('/') != std::string_view::npos && !IsDigit(zone.front());
  return zone.empty() || is_region ? text.substr(0, end) : text;
}

bool HasWholeTime(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return false;
  const std::string_view hour = text.substr(colon - std::min<size_t>(colon, 3), 3);
  return hour.starts_with('T') || text.substr(colon + 1, 3).find(':') != std::string_view::npos;
}

std::optional<Int128> ParseLooseTimestamp(std::string_view text) {
  if (HasWholeTime(text)) {
    if (const std::optional<Int128> plain = ParseTimestamp(text)) return plain;
    if (const std::optional<Int128> zoned = ParseTimestamp(WithoutZone(text))) return zoned;
  }
  const std::optional<int64_t> date = ParseDate(text);
  return date ? std::optional(Int128{*date} * kNanosPerDay) : std::nullopt;
}

void AppendDate(std::string& out, int64_t date) {
  const std::chrono::year_month_day civil = CivilOf(date);
  const auto year = static_cast<unsigned>(int{civil.year()});
  std::array<char, 10> text = {0, 0, 0, 0, '-', 0, 0, '-'};
  WriteTwoDigits(text.data(), year / 100);
  WriteTwoDigits(&text[2], year);
  WriteTwoDigits(&text[5], unsigned{civil.month()});
  WriteTwoDigits(&text[8], unsigned{civil.day()});
  if (year > 9999) out += '1';  // The last instant, seen from further east.
  out.append(text.data(), text.size());
}

void AppendTimestamp(std::string& out, Int128 timestamp) {
  AppendDate(out, DateOf(timestamp));
  const int64_t nanos = NanosOfDay(timestamp);
  const auto seconds = static_cast<int>(nanos / kNanosPerSecond);
  std::array<char, 9> text = {' ', 0, 0, ':', 0, 0, ':'};
  WriteTwoDigits(&text[1], seconds / 3600);
  WriteTwoDigits(&text[4], seconds / 60 % 60);
  WriteTwoDigits(&text[7], seconds % 60);
  out.append(text.data(), text.size());
  if (const auto fraction = static_cast<int>(nanos % kNanosPerSecond); fraction != 0) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE(".{:09}"), fraction);
    out.erase(out.find_last_not_of('0') + 1);
  }
}

}  // namespace colonnade
