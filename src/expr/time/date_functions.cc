// Functions of dates and timestamps. Those that count from 1970 use the process's time zone.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/time/time.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "expr/function_table.h"
#include "expr/time/date_pattern.h"
#include "types/calendar.h"

namespace colonnade {
namespace {

using enum TypeId;
using Text = std::string_view;
namespace chrono = std::chrono;

constexpr Text kDefaultPattern = "yyyy-MM-dd HH:mm:ss";

int64_t MonthOf(int64_t date) { return unsigned{CivilOf(date).month()}; }
int64_t DayOf(int64_t date) { return unsigned{CivilOf(date).day()}; }
int64_t YearOf(int64_t date) { return int{CivilOf(date).year()}; }
// 0 for Sunday.
int64_t WeekdayOf(int64_t date) { return chrono::weekday(CivilOf(date)).c_encoding(); }

int64_t EndOfMonth(int64_t date) {
  const chrono::year_month_day civil = CivilOf(date);
  return DateOf(civil.year() / civil.month() / chrono::last);
}

// An ISO week belongs to the year of its Thursday.
int64_t WeekOf(int64_t date) {
  const int64_t thursday = date + 3 - (WeekdayOf(date) + 6) % 7;
  return (thursday - DateOf(CivilOf(thursday).year() / 1 / 1)) / 7 + 1;
}

ExprPtr BindOfDate(Call& call, TypeId result, int64_t (*function)(int64_t date)) {
  return call.Map(result, {kDate},
                  [function](int64_t date) { return std::optional(function(date)); });
}

template <int64_t kUnitSeconds, int64_t kCount>
ExprPtr BindTimeField(Call& call) {
  static constexpr auto kField = [](Int128 timestamp) {
    return std::optional(NanosOfDay(timestamp) / (kUnitSeconds * kNanosPerSecond) % kCount);
  };
  if (!call.type(0).is_text()) return call.Map(kInt, {kTimestamp}, kField);
  // A string may also be a time without a date.
  return call.Map(kInt, {kString}, [](Text text) {
    std::optional<Int128> timestamp = ParseTimestamp(text);
    if (!timestamp && absl::StrContains(text, ':'))
      timestamp = ParseTimestamp(fmt::format("1970-01-01 {}", text));
    return timestamp ? kField(*timestamp) : std::nullopt;
  });
}

template <int64_t kSign>
ExprPtr BindAddDays(Call& call) {
  return call.Map(kDate, {kDate, kBigInt}, [](int64_t date, int64_t days) {
    return ValidDate(date + kSign * std::clamp<int64_t>(days, INT32_MIN, INT32_MAX));
  });
}

// Binds the constant pattern that is the call's last argument, at `index`. Nothing if it is NULL.
std::optional<DatePattern> BindPattern(Call& call, size_t index, Text absent = kDefaultPattern) {
  call.Default(index, std::string(absent), kString);
  call.Coerce(index, kString);
  call.bound_args = 1;
  const auto* pattern = std::get_if<std::string>(&call.Constant(index));
  return pattern != nullptr ? std::optional(DatePattern(*pattern)) : std::nullopt;
}

// The end of a month goes to the end of the other month.
std::optional<Int128> AddMonths(Int128 timestamp, int64_t months) {
  constexpr int64_t kAllMonths = int64_t{12} * 10'000;
  if (months < -kAllMonths || months > kAllMonths) return std::nullopt;
  const int64_t date = DateOf(timestamp);
  const chrono::year_month_day civil = CivilOf(date);
  const int64_t first = DateOf((civil.year() / civil.month() + chrono::months(months)) / 1);
  const int64_t last = EndOfMonth(first);
  const int64_t moved = date == EndOfMonth(date) ? last : std::min(first + DayOf(date) - 1, last);
  return ValidTimestamp(timestamp + Int128{moved - date} * kNanosPerDay);
}

ExprPtr BindAddMonths(Call& call) {
  const std::optional<DatePattern> pattern = BindPattern(call, 2, "yyyy-MM-dd");
  if (!pattern) return MakeNull(kString);
  return call.Map(kString, {kTimestamp, kBigInt},
                  [pattern = *pattern](Int128 start, int64_t months) {
                    const std::optional<Int128> moved = AddMonths(start, months);
                    return moved ? std::optional(pattern.Format(*moved)) : std::nullopt;
                  });
}

ExprPtr BindMonthsBetween(Call& call) {
  const ExprPtr months = call.Map(kDouble, {kTimestamp, kTimestamp}, [](Int128 end, Int128 start) {
    const int64_t a = DateOf(end);
    const int64_t b = DateOf(start);
    const auto whole = static_cast<double>((YearOf(a) - YearOf(b)) * 12 + MonthOf(a) - MonthOf(b));
    if (DayOf(a) == DayOf(b) || (a == EndOfMonth(a) && b == EndOfMonth(b)))
      return std::optional(whole);
    const int64_t seconds = (DayOf(a) - DayOf(b)) * kSecondsPerDay +
                            NanosOfDay(end) / kNanosPerSecond - NanosOfDay(start) / kNanosPerSecond;
    return std::optional(whole + static_cast<double>(seconds) / (31 * kSecondsPerDay));
  });
  return MakeCall("round", {months, MakeConstant(int64_t{8}, kInt)});
}

// Hive returns these dates as strings.
ExprPtr BindNextDay(Call& call) {
  const auto next_day = [](int64_t date, Text name) -> std::optional<int64_t> {
    for (int64_t next = date + 1; next <= date + 7; ++next) {
      const Text full = kDayNames[WeekdayOf(next)];
      const bool is_short = name.size() == 2 || name.size() == 3;
      if (absl::EqualsIgnoreCase(name, is_short ? full.substr(0, name.size()) : full)) {
        return ValidDate(next);
      }
    }
    return std::nullopt;
  };
  return MakeCast(call.Map(kDate, {kDate, kString}, next_day), kString);
}

ExprPtr BindTruncate(Call& call) {
  if (call.type(0).is_numeric()) {
    Fail(ErrorCode::kUnsupported, "`trunc` of a number is not supported yet");
  }
  CheckArgumentCount(call.name, call.args.size(), 2, 2);
  const auto truncate = [](int64_t date, Text unit) -> std::optional<int64_t> {
    const chrono::year year = CivilOf(date).year();
    const auto month = static_cast<int>(MonthOf(date));
    if (unit == "MONTH" || unit == "MON" || unit == "MM") return DateOf(year / month / 1);
    if (unit == "QUARTER" || unit == "Q") return DateOf(year / (month - (month - 1) % 3) / 1);
    if (unit == "YEAR" || unit == "YYYY" || unit == "YY") return DateOf(year / 1 / 1);
    return std::nullopt;
  };
  return MakeCast(call.Map(kDate, {kDate, kString}, truncate), kString);
}

ExprPtr BindDateFormat(Call& call) {
  const std::optional<DatePattern> pattern = BindPattern(call, 1);
  if (!pattern) return MakeNull(kString);
  return call.Map(kString, {kTimestamp},
                  [pattern = *pattern](Int128 t) { return pattern.Format(t); });
}

// What clocks in `zone` show at an instant, and the reverse. Both keep the fraction of a second.
std::optional<Int128> ToLocal(Int128 instant, absl::TimeZone zone) {
  if (!ValidTimestamp(instant)) return std::nullopt;
  const int offset = zone.At(absl::FromUnixSeconds(SecondsOf(instant))).offset;
  return ValidTimestamp(instant + offset * Int128{kNanosPerSecond});
}

Int128 ToInstant(Int128 local, absl::TimeZone zone) {
  const int64_t seconds = SecondsOf(local);
  const absl::Time instant = zone.At(absl::CivilSecond(1970) + seconds).pre;
  return local + (absl::ToUnixSeconds(instant) - seconds) * Int128{kNanosPerSecond};
}

// A region such as `Europe/Paris`, or an offset such as `GMT+8` or `-03:30`.
std::optional<absl::TimeZone> FindZone(Text name) {
  if (name.starts_with("GMT") || name.starts_with("UTC")) name.remove_prefix(3);
  if (name.empty()) return absl::UTCTimeZone();
  if (name.front() == '+' || name.front() == '-') {
    for (const Text pattern : {"H", "H:mm", "HHmm"}) {
      if (const std::optional<Int128> offset = DatePattern(pattern).Parse(name.substr(1))) {
        return absl::FixedTimeZone(static_cast<int>(SecondsOf(*offset)) *
                                   (name[0] == '-' ? -1 : 1));
      }
    }
  }
  // The library would open any other name as a path.
  const bool is_region =
      absl::ascii_isupper(name.front()) && name.find_first_of(".:") == Text::npos;
  absl::TimeZone zone;
  return is_region && absl::LoadTimeZone(name, &zone) ? std::optional(zone) : std::nullopt;
}

template <bool kFromUtc>
ExprPtr BindShiftZone(Call& call) {
  if (call.type(0).is_numeric()) call.args[0] = MakeCast(call.args[0], kTimestamp);
  call.Coerce(1, kString);
  const auto* constant = std::get_if<std::string>(&call.args[1]->constant);
  const std::optional<absl::TimeZone> fixed =
      constant != nullptr ? FindZone(*constant) : std::nullopt;
  if (constant != nullptr && !fixed) {
    Fail(ErrorCode::kInvalid, "Unknown time zone '{}'. Write it like 'Europe/Paris' or 'GMT+1'",
         *constant);
  }
  return call.Map(kTimestamp, {kTimestamp},
                  [fixed](Int128 time, Text name) -> std::optional<Int128> {
                    const std::optional<absl::TimeZone> zone = fixed ? fixed : FindZone(name);
                    if (!zone) return std::nullopt;
                    return kFromUtc ? ToLocal(time, *zone) : ValidTimestamp(ToInstant(time, *zone));
                  });
}

ExprPtr BindUnixTimestamp(Call& call) {
  if (call.args.empty()) return MakeConstant(SystemNanos() / kNanosPerSecond, kBigInt);
  const absl::TimeZone zone = absl::LocalTimeZone();
  if (!call.type(0).is_text()) {
    call.args.resize(1);
    return call.Map(kBigInt, {kTimestamp}, [zone](Int128 local) {
      return std::optional(SecondsOf(ToInstant(local, zone)));
    });
  }
  const std::optional<DatePattern> pattern = BindPattern(call, 1);
  if (!pattern) return MakeNull(kBigInt);
  return call.Map(kBigInt, [zone, pattern = *pattern](Text text) {
    const std::optional<Int128> local = pattern.Parse(text);
    return local ? std::optional(SecondsOf(ToInstant(*local, zone))) : std::nullopt;
  });
}

ExprPtr BindFromUnixTime(Call& call) {
  const std::optional<DatePattern> pattern = BindPattern(call, 1);
  if (!pattern) return MakeNull(kString);
  return call.Map(
      kString, {kBigInt}, [zone = absl::LocalTimeZone(), pattern = *pattern](int64_t seconds) {
        const std::optional<Int128> local = ToLocal(Int128{seconds} * kNanosPerSecond, zone);
        return local ? std::optional(pattern.Format(*local)) : std::nullopt;
      });
}

ExprPtr BindNow(Call& /*call*/) {
  const int64_t instant = SystemNanos() / kNanosPerMilli * kNanosPerMilli;
  return MakeConstant(ToLocal(instant, absl::LocalTimeZone()).value_or(instant), kTimestamp);
}

constexpr Function kDateFunctions[] = {
    {"year", 1, 1, "The year of a date", [](Call& c) { return BindOfDate(c, kInt, YearOf); }},
    {"quarter", 1, 1, "The quarter of a date, from 1 to 4",
     [](Call& c) { return BindOfDate(c, kInt, [](int64_t d) { return (MonthOf(d) + 2) / 3; }); }},
    {"month", 1, 1, "The month of a date", [](Call& c) { return BindOfDate(c, kInt, MonthOf); }},
    {"day dayofmonth", 1, 1, "The day of the month",
     [](Call& c) { return BindOfDate(c, kInt, DayOf); }},
    {"dayofweek", 1, 1, "The day of the week, from 1 for Sunday",
     [](Call& c) { return BindOfDate(c, kInt, [](int64_t d) { return WeekdayOf(d) + 1; }); }},
    {"weekofyear", 1, 1, "The ISO week of a date",
     [](Call& c) { return BindOfDate(c, kInt, WeekOf); }},
    {"hour", 1, 1, "The hour of a timestamp", BindTimeField<3600, 24>},
    {"minute", 1, 1, "The minute of a timestamp", BindTimeField<60, 60>},
    {"second", 1, 1, "The second of a timestamp", BindTimeField<1, 60>},
    {"to_date", 1, 1, "The date of a timestamp or a string",
     [](Call& c) {
       c.Coerce(0, kDate);
       return c.args[0];
     }},
    {"date_add", 2, 2, "date_add(date, days): a later date", BindAddDays<1>},
    {"date_sub", 2, 2, "date_sub(date, days): an earlier date", BindAddDays<-1>},
    {"datediff", 2, 2, "datediff(end, start): the days from start to end",
     [](Call& c) {
       return c.Map(kInt, {kDate, kDate}, [](int64_t end, int64_t start) {
         return static_cast<int64_t>(static_cast<uint64_t>(end) - start);
       });
     }},
    {"add_months", 2, 3, "add_months(date, months[, pattern]): a later date", BindAddMonths},
    {"months_between", 2, 2, "months_between(end, start): months, with a fraction",
     BindMonthsBetween},
    {"last_day", 1, 1, "The last day of a date's month",
     [](Call& c) { return MakeCast(BindOfDate(c, kDate, EndOfMonth), kString); }},
    {"next_day", 2, 2, "next_day(date, 'MON'): the next date on that weekday", BindNextDay},
    {"trunc", 1, 2, "trunc(date, 'MM' | 'Q' | 'YY'): the first day of that period", BindTruncate},
    {"date_format", 2, 2, "date_format(timestamp, pattern): text by a Java pattern",
     BindDateFormat},
    {"unix_timestamp to_unix_timestamp", 0, 2,
     "unix_timestamp([time[, pattern]]): the seconds from 1970 to a local time", BindUnixTimestamp},
    {"from_unixtime", 1, 2, "from_unixtime(seconds[, pattern]): the local time", BindFromUnixTime},
    {"to_epoch_milli", 1, 1, "The milliseconds from 1970 to a UTC timestamp",
     [](Call& c) {
       return c.Map(kBigInt, {kTimestamp}, [](Int128 time) {
         return std::optional(static_cast<int64_t>(FloorDivide(time, kNanosPerMilli)));
       });
     }},
    {"from_utc_timestamp", 2, 2, "from_utc_timestamp(time, zone): a UTC time in that zone",
     BindShiftZone<true>},
    {"to_utc_timestamp", 2, 2, "to_utc_timestamp(time, zone): that zone's time in UTC",
     BindShiftZone<false>},
    {"current_timestamp", 0, 0, "The local time", BindNow},
    {"current_date", 0, 0, "The local date", [](Call& c) { return MakeCast(BindNow(c), kDate); }},
};

}  // namespace

std::span<const Function> DateFunctions() { return kDateFunctions; }

}  // namespace colonnade
