// The fields of dates and timestamps, and steps through the calendar.

#include <absl/strings/match.h>

#include <algorithm>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/time/civil.h"
#include "expr/time/time_operators.h"

namespace colonnade {
namespace {

using enum TypeId;

// Keeps what a NULL's slot holds from overflowing the calendar's arithmetic.
int64_t TameDate(int64_t date) {
  return static_cast<int32_t>(static_cast<uint32_t>(date) << 9) >> 9;
}

template <int64_t (*kField)(int64_t date)>
ExprPtr BindDateField(Call& call) {
  return call.Map(kInt, {kDate}, [](int64_t date) { return kField(TameDate(date)); });
}

int64_t WeekdayNumberOf(int64_t date) { return WeekdayOf(date) + 1; }
int64_t IsoWeekOf(int64_t date) { return kIsoWeeks.NumberOf(date); }

ExprPtr BindYear(Call& call) {
  if (call.type(0).id != kIntervalYearMonth) return BindDateField<YearOf>(call);
  return call.Map(kInt, [](int64_t months) { return months / 12; });
}

ExprPtr BindMonth(Call& call) {
  if (call.type(0).id != kIntervalYearMonth) return BindDateField<MonthOf>(call);
  return call.Map(kInt, [](int64_t months) { return months % 12; });
}

ExprPtr BindDay(Call& call) {
  if (call.type(0).id != kIntervalDayTime) return BindDateField<DayOf>(call);
  return call.Map(kInt, [](Int128 nanos) { return static_cast<int64_t>(nanos / kNanosPerDay); });
}

template <int64_t kUnitSeconds, int64_t kCount>
ExprPtr BindTimeField(Call& call) {
  static constexpr int64_t kUnit = kUnitSeconds * kNanosPerSecond;
  static constexpr auto kField = [](Int128 timestamp) {
    return static_cast<int64_t>(static_cast<uint64_t>(NanosOfDay(timestamp)) / kUnit % kCount);
  };
  if (call.type(0).id == kIntervalDayTime) {
    return call.Map(kInt,
                    [](Int128 nanos) { return static_cast<int64_t>(nanos / kUnit % kCount); });
  }
  if (!call.type(0).is_text()) return call.Map(kInt, {kTimestamp}, kField);
  // A string may also be a time without a date.
  return call.Map(kInt, [](Text text) {
    std::optional<Int128> timestamp = ParseLooseTimestamp(text);
    if (!timestamp && absl::StrContains(text, ':')) {
      timestamp = ParseTimestamp(fmt::format("1970-01-01 {}", text));
    }
    return timestamp ? std::optional(kField(*timestamp)) : std::nullopt;
  });
}

template <bool kLater>
ExprPtr BindAddDays(Call& call) {
  return call.Map(kDate, {kDate, kBigInt}, [](int64_t date, int64_t days) {
    // A sum that wraps lands far outside the calendar.
    const auto start = static_cast<uint64_t>(date);
    const auto moved = static_cast<int64_t>(kLater ? start + days : start - days);
    return Checked<int64_t>{moved, static_cast<bool>((moved >= kFirstDay) & (moved <= kLastDay))};
  });
}

ExprPtr BindMonthsBetween(Call& call) {
  call.Default(2, int64_t{1}, kBoolean);
  call.Coerce(2, kBoolean);
  const bool rounds = call.Constant(2) != Value(int64_t{0});
  call.args.pop_back();
  const ExprPtr months = call.Map(kDouble, {kTimestamp, kTimestamp}, [](Int128 end, Int128 start) {
    const int64_t a = DateOf(end);
    const int64_t b = DateOf(start);
    const auto whole = static_cast<double>((YearOf(a) - YearOf(b)) * 12 + MonthOf(a) - MonthOf(b));
    if (DayOf(a) == DayOf(b) || (a == EndOfMonth(a) && b == EndOfMonth(b))) {
      return std::optional(whole);
    }
    const int64_t seconds = (DayOf(a) - DayOf(b)) * kSecondsPerDay +
                            NanosOfDay(end) / kNanosPerSecond - NanosOfDay(start) / kNanosPerSecond;
    return std::optional(whole + static_cast<double>(seconds) / (31 * kSecondsPerDay));
  });
  return rounds ? MakeCall("round", {months, MakeConstant(int64_t{8}, kInt)}) : months;
}

// Hive returns the dates of these as strings.

ExprPtr BindLastDay(Call& call) {
  return MakeCast(call.Map(kDate, {kDate}, [](int64_t d) { return std::optional(EndOfMonth(d)); }),
                  kString);
}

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

int64_t FirstOfYear(int64_t date) { return StartOfMonth(YearOf(date), 1); }
int64_t FirstOfMonth(int64_t date) { return date - DayOf(date) + 1; }
int64_t FirstOfWeek(int64_t date) { return kIsoWeeks.StartOf(date); }

// An instant is floored on the session's clock, and stays an instant.
template <typename Floor>
ExprPtr BindTimeFloor(Call& call, const Floor& floor) {
  const Type result = call.type(0).id == kTimestampLocal ? call.type(0) : kTimestamp;
  return MakeCast(call.Map(kTimestamp, {kTimestamp}, floor), result);
}

template <int64_t (*kFirst)(int64_t date)>
ExprPtr BindFloorToDate(Call& call) {
  return BindTimeFloor(
      call, [](Int128 time) { return std::optional(Int128{kFirst(DateOf(time))} * kNanosPerDay); });
}

template <int64_t kUnitSeconds>
ExprPtr BindFloorToSeconds(Call& call) {
  return BindTimeFloor(call, [](Int128 time) {
    return std::optional(time - NanosOfDay(time) % (kUnitSeconds * kNanosPerSecond));
  });
}

constexpr Function kDateFunctions[] = {
    {"year", 1, 1, "year(t)", "The year of a date, or the whole years of an interval", BindYear},
    {"quarter", 1, 1, "quarter(t)", "The quarter of a date, from 1 to 4", BindDateField<QuarterOf>},
    {"month", 1, 1, "month(t)", "The month of a date or an interval", BindMonth},
    {"day dayofmonth", 1, 1, "day(t)", "The day of the month, or the whole days of an interval",
     BindDay},
    {"dayofweek", 1, 1, "dayofweek(t)", "The day of the week, from 1 for Sunday",
     BindDateField<WeekdayNumberOf>},
    {"weekofyear", 1, 1, "weekofyear(t)", "The ISO week of a date", BindDateField<IsoWeekOf>},
    {"hour", 1, 1, "hour(t)", "The hour of a timestamp or an interval", BindTimeField<3600, 24>},
    {"minute", 1, 1, "minute(t)", "The minute of a timestamp or an interval",
     BindTimeField<60, 60>},
    {"second", 1, 1, "second(t)", "The second of a timestamp or an interval", BindTimeField<1, 60>},
    {"to_date", 1, 1, "to_date(t)", "The date of a timestamp or a string",
     [](Call& c) {
       c.Coerce(0, kDate);
       return c.args[0];
     }},
    {"date_add", 2, 2, "date_add(date, days)", "A later date", BindAddDays<true>},
    {"date_sub", 2, 2, "date_sub(date, days)", "An earlier date", BindAddDays<false>},
    {"datediff", 2, 2, "datediff(end, start)", "The days from start to end",
     [](Call& c) {
       return c.Map(kInt, {kDate, kDate}, [](int64_t end, int64_t start) {
         return static_cast<int64_t>(static_cast<uint64_t>(end) - start);
       });
     }},
    {"months_between", 2, 3, "months_between(end, start[, round])",
     "The months from start to end, with a fraction of 31 days, rounded to 8 places",
     BindMonthsBetween},
    {"last_day", 1, 1, "last_day(date)", "The last day of the month, as a string", BindLastDay},
    {"next_day", 2, 2, "next_day(date, weekday)",
     "The next date on a weekday such as 'MON', as a string", BindNextDay},
    {"floor_year", 1, 1, "floor(t TO YEAR)", "The start of the year", BindFloorToDate<FirstOfYear>},
    {"floor_quarter", 1, 1, "floor(t TO QUARTER)", "The start of the quarter",
     BindFloorToDate<StartOfQuarter>},
    {"floor_month", 1, 1, "floor(t TO MONTH)", "The start of the month",
     BindFloorToDate<FirstOfMonth>},
    {"floor_week", 1, 1, "floor(t TO WEEK)", "The start of the week, on Monday",
     BindFloorToDate<FirstOfWeek>},
    {"floor_day", 1, 1, "floor(t TO DAY)", "The start of the day",
     BindFloorToSeconds<kSecondsPerDay>},
    {"floor_hour", 1, 1, "floor(t TO HOUR)", "The start of the hour", BindFloorToSeconds<3600>},
    {"floor_minute", 1, 1, "floor(t TO MINUTE)", "The start of the minute", BindFloorToSeconds<60>},
    {"floor_second", 1, 1, "floor(t TO SECOND)", "The start of the second", BindFloorToSeconds<1>},
};

}  // namespace

ExprPtr BindDateTruncation(Call& call) {
  CheckArgumentCount(call.name, call.args.size(), 2, 2);
  const auto truncate = [](int64_t date, Text unit) -> std::optional<int64_t> {
    if (unit == "MM" || unit == "MONTH" || unit == "MON") return FirstOfMonth(date);
    if (unit == "Q" || unit == "QUARTER") return StartOfQuarter(date);
    if (unit == "YY" || unit == "YEAR" || unit == "YYYY") return FirstOfYear(date);
    return std::nullopt;
  };
  return MakeCast(call.Map(kDate, {kDate, kString}, truncate), kString);
}

std::span<const Function> DateFunctions() { return kDateFunctions; }

}  // namespace colonnade
