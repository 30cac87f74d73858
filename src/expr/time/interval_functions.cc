// Intervals, and arithmetic on times.

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "expr/function_table.h"
#include "expr/time/civil.h"
#include "expr/time/time_operators.h"
#include "types/interval.h"

namespace colonnade {
namespace {

using enum TypeId;

// The second argument is a day-time interval.
ExprPtr BindPlusDuration(Call& call, int sign) {
  if (call.type(0).id == kIntervalDayTime) {
    return call.Map(kIntervalDayTime,
                    [sign](Int128 a, Int128 b) { return ValidDuration(a + sign * b); });
  }
  if (call.type(0).id == kDate) call.Coerce(0, kTimestamp);
  return call.Map(Type(call.type(0)),
                  [sign](Int128 a, Int128 b) { return ValidTimestamp(a + sign * b); });
}

// The second argument is a year-month interval.
ExprPtr BindPlusMonths(Call& call, int sign) {
  const Type type = call.type(0);
  if (type.id == kIntervalYearMonth) {
    return call.Map(type, [sign](int64_t a, int64_t b) { return ValidMonths(a + sign * b); });
  }
  if (type.id == kDate) {
    return call.Map(type, [sign](int64_t date, int64_t months) {
      return AddMonths(date, sign * months, /*keep_end=*/false);
    });
  }
  return MakeCast(call.Map(kTimestamp, {kTimestamp},
                           [sign](Int128 time, int64_t months) {
                             return AddMonths(time, sign * months, /*keep_end=*/false);
                           }),
                  type);
}

ExprPtr BindTimeDifference(Call& call) {
  if (call.UnifyAll().id == kDate) call.CoerceAll(kTimestamp);
  return call.Map(kIntervalDayTime, [](Int128 a, Int128 b) { return std::optional(a - b); });
}

// internal_interval(value, unit) is `INTERVAL value unit`.
ExprPtr BindInterval(Call& call) {
  constexpr std::pair<Text, int64_t> kUnits[] = {{"year", 12},   {"month", 1},   {"day", 86'400},
                                                 {"hour", 3600}, {"minute", 60}, {"second", 1}};
  const std::string* given = call.BindText();
  const Text unit = given != nullptr ? Text(*given) : "";
  if (unit == "year to month" || unit == "day to second") {
    call.Coerce(0, kString);
    return MakeCast(call.args[0], unit == "year to month" ? kIntervalYearMonth : kIntervalDayTime);
  }
  const auto* found = std::ranges::find(kUnits, unit, &std::pair<Text, int64_t>::first);
  if (found == std::end(kUnits))
    Fail(ErrorCode::kInvalid, "'{:.40}' is no unit of an interval", unit);
  if (!call.type(0).is_text()) call.CoerceToNumber(0);
  // In billionths of the unit. Only seconds may have a fraction.
  call.args[0] = MakeCast(call.args[0], Type::Decimal(28, 9));
  const int64_t size = found->second;
  if (unit == "year" || unit == "month") {
    return call.Map(kIntervalYearMonth, [size](Int128 count) {
      return count % kNanosPerSecond == 0 ? ValidMonths(count / kNanosPerSecond * size)
                                          : std::nullopt;
    });
  }
  return call.Map(kIntervalDayTime, [size](Int128 count) {
    return size == 1 || count % kNanosPerSecond == 0 ? ValidDuration(count * size) : std::nullopt;
  });
}

constexpr Function kIntervalFunctions[] = {
    {"internal_interval", 2, 2, "", "", BindInterval},
    {"interval_year_month", 1, 1, "interval_year_month(s)",
     "The interval that text like '1-6' stands for",
     [](Call& c) { return MakeCast(c.args[0], kIntervalYearMonth); }},
    {"interval_day_time", 1, 1, "interval_day_time(s)",
     "The interval that text like '1 12:30:00' stands for",
     [](Call& c) { return MakeCast(c.args[0], kIntervalDayTime); }},
};

}  // namespace

ExprPtr BindTimeOperator(Call& call) {
  const int sign = call.name == "+" ? 1 : -1;
  const Type first = call.type(0);
  const Type second = call.type(1);
  if (first.id == kVoid || second.id == kVoid) return MakeNull(first.id == kVoid ? second : first);
  if (sign > 0 && second.is_time()) std::swap(call.args[0], call.args[1]);
  const Type a = call.type(0);
  const Type b = call.type(1);
  if (b.is_interval() && (a.is_time() || a == b)) {
    return b.id == kIntervalDayTime ? BindPlusDuration(call, sign) : BindPlusMonths(call, sign);
  }
  if (a.id == kDate && b.is_integer())
    return MakeCall(sign > 0 ? "date_add" : "date_sub", call.args);
  if (sign < 0 && a.is_time() && b.is_time()) return BindTimeDifference(call);
  Fail(ErrorCode::kInvalid,
       "There is no {} {} {}. Cast text to a date or a timestamp, and write a length of time as an "
       "INTERVAL",
       first.ToString(), call.name, second.ToString());
}

std::span<const Function> IntervalFunctions() { return kIntervalFunctions; }

}  // namespace colonnade
