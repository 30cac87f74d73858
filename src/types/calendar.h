#pragma once

// Single dates (days since 1970) and timestamps (nanoseconds since 1970), in the proleptic
// Gregorian calendar and without a zone.

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"

namespace colonnade {

inline constexpr int64_t kNanosPerMilli = 1'000'000;
inline constexpr int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr int64_t kSecondsPerDay = 86'400;
inline constexpr int64_t kNanosPerDay = kSecondsPerDay * kNanosPerSecond;
inline constexpr int64_t kFirstDay = -719'162;  // 0001-01-01
inline constexpr int64_t kLastDay = 2'932'896;  // 9999-12-31

// Requires a positive divisor.
inline Int128 FloorDivide(Int128 value, Int128 divisor) {
  // Times from 1678 to 2261 fit 64 bits, where dividing by a constant is a multiplication.
  const auto divide = [](auto a, auto b) { return a / b - (a % b < 0 ? 1 : 0); };
  if (value == static_cast<int64_t>(value) && divisor == static_cast<int64_t>(divisor)) [[likely]] {
    return divide(static_cast<int64_t>(value), static_cast<int64_t>(divisor));
  }
  return divide(value, divisor);
}

inline std::chrono::year_month_day CivilOf(int64_t date) {
  return std::chrono::sys_days(std::chrono::days(date));
}
inline int64_t DateOf(std::chrono::year_month_day civil) {
  return std::chrono::sys_days(civil).time_since_epoch().count();
}
inline int64_t DateOf(Int128 timestamp) {
  return static_cast<int64_t>(FloorDivide(timestamp, kNanosPerDay));
}
inline int64_t SecondsOf(Int128 timestamp) {
  return static_cast<int64_t>(FloorDivide(timestamp, kNanosPerSecond));
}
inline int64_t NanosOfDay(Int128 timestamp) {
  return static_cast<int64_t>(static_cast<uint64_t>(timestamp) -
                              static_cast<uint64_t>(DateOf(timestamp)) * kNanosPerDay);
}

// These return nothing outside the years 1 to 9999.
std::optional<int64_t> ValidDate(int64_t date);
std::optional<Int128> ValidTimestamp(Int128 timestamp);

// `2015-04-08` or `2015-4-8`. Anything may follow but a digit.
std::optional<int64_t> ParseDate(std::string_view text);
// A date, then optionally a space or `T` and `9:05`, `09:05:01` or `09:05:01.25`, and a `Z`.
std::optional<Int128> ParseTimestamp(std::string_view text);
// Cuts a zone such as `+01:00`, ` GMT-5` or ` Europe/Paris` from the end of a timestamp's text.
std::string_view WithoutZone(std::string_view text);
// Whether the text has seconds, or a `T` before its time, as Hive wants of a time of day.
bool HasWholeTime(std::string_view text);
// As CAST reads it: a zone is dropped, and so is a time that is not whole.
std::optional<Int128> ParseLooseTimestamp(std::string_view text);

void AppendDate(std::string& out, int64_t date);
// Without trailing zeros in the fraction.
void AppendTimestamp(std::string& out, Int128 timestamp);

}  // namespace colonnade
