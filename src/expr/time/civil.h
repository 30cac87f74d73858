#pragma once

// The calendar's fields of a date, which is days since 1970.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/calendar.h"

namespace colonnade {

inline constexpr std::array<std::string_view, 7> kDayNames = {
    "Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"};
inline constexpr std::array<std::string_view, 12> kMonthNames = {
    "January", "February", "March",     "April",   "May",      "June",
    "July",    "August",   "September", "October", "November", "December"};

inline int64_t YearOf(int64_t date) { return int{CivilOf(date).year()}; }
inline int64_t MonthOf(int64_t date) { return unsigned{CivilOf(date).month()}; }
inline int64_t DayOf(int64_t date) { return unsigned{CivilOf(date).day()}; }
inline int64_t QuarterOf(int64_t date) { return (unsigned{CivilOf(date).month()} + 2) / 3; }
// 0 for Sunday.
inline int64_t WeekdayOf(int64_t date) {
  constexpr uint32_t kDaysSinceASunday = 7 * 200'000 + 4;  // At 1970-01-01.
  return (static_cast<uint32_t>(date) + kDaysSinceASunday) % 7;
}

// Requires a month from 1 to 12.
inline int64_t StartOfMonth(int64_t year, int64_t month) {
  return DateOf(std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / 1);
}
inline int64_t StartOfQuarter(int64_t date) {
  return StartOfMonth(YearOf(date), QuarterOf(date) * 3 - 2);
}
inline int64_t EndOfMonth(int64_t date) {
  const std::chrono::year_month_day civil = CivilOf(date);
  return DateOf(civil.year() / civil.month() / std::chrono::last);
}
inline int64_t DayOfYear(int64_t date) { return date - StartOfMonth(YearOf(date), 1) + 1; }

// A way to number weeks. Each belongs to the year of one of its days.
struct WeekRule {
  int64_t StartOf(int64_t date) const { return date - (WeekdayOf(date) + 7 - first_weekday) % 7; }
  int64_t YearOfWeek(int64_t date) const { return YearOf(StartOf(date) + deciding_day); }
  int64_t NumberOf(int64_t date) const { return (DayOfYear(StartOf(date) + deciding_day) + 6) / 7; }
  // `day` counts from 0 at the start of the week.
  int64_t Date(int64_t year, int64_t week, int64_t day) const {
    return StartOf(StartOfMonth(year, 1) + 6 - deciding_day) + (week - 1) * 7 + day;
  }

  int64_t first_weekday;
  int64_t deciding_day;  // From 0 at the start of the week.
};

inline constexpr WeekRule kIsoWeeks = {1, 3};
inline constexpr WeekRule kAmericanWeeks = {0, 6};

// A day that the other month lacks becomes its last. With `keep_end`, so does this month's last.
inline std::optional<int64_t> AddMonths(int64_t date, int64_t months, bool keep_end) {
  constexpr int64_t kAllMonths = int64_t{12} * 10'000;
  if (months < -kAllMonths || months > kAllMonths) return std::nullopt;
  const std::chrono::year_month_day civil = CivilOf(date);
  const std::chrono::year_month month = civil.year() / civil.month() + std::chrono::months(months);
  std::chrono::day day = civil.day();
  if (day >= std::chrono::day(28)) {
    const std::chrono::day last = (month / std::chrono::last).day();
    day = keep_end && date == EndOfMonth(date) ? last : std::min(day, last);
  }
  return ValidDate(DateOf(month / day));
}

// The same, keeping the time of day.
inline std::optional<Int128> AddMonths(Int128 timestamp, int64_t months, bool keep_end) {
  const std::optional<int64_t> date = AddMonths(DateOf(timestamp), months, keep_end);
  return date ? std::optional(Int128{*date} * kNanosPerDay + NanosOfDay(timestamp)) : std::nullopt;
}

// Appends a field that is not negative, with zeros before it up to `width`, which is at most 20.
inline void AppendPaddedField(std::string& out, uint64_t value, size_t width) {
  if (width == 2 && value < 100) {
    out += static_cast<char>('0' + value / 10);
    out += static_cast<char>('0' + value % 10);
    return;
  }
  std::array<char, 20> digits;
  size_t start = digits.size();
  do {
    digits[--start] = static_cast<char>('0' + value % 10);
    value /= 10;
  } while (value != 0 || digits.size() - start < width);
  for (; start < digits.size(); ++start) out += digits[start];
}

}  // namespace colonnade
