// Times as text by a pattern, and as seconds since 1970 in a zone.

#include "base/error.h"
#include "expr/call_context.h"
#include "expr/function_table.h"
#include "expr/prepared.h"
#include "expr/time/civil.h"
#include "expr/time/date_pattern.h"
#include "expr/time/sql_date_pattern.h"

namespace colonnade {
namespace {

using enum TypeId;

ExprPtr BindDateFormat(Call& call) {
  return call.Write(kString, {kTimestamp},
                    [patterns = Prepared<DatePattern>(call, 1), zone = CallScope::Current().zone](
                        std::string& out, Int128 local, Text text) {
                      const DatePattern* pattern = patterns.Get(text);
                      if (pattern != nullptr) pattern->Format(out, local, *zone);
                      return pattern != nullptr;
                    });
}

ExprPtr BindAddMonths(Call& call) {
  const ExprPtr pattern = call.args.size() > 2 ? call.args[2] : nullptr;
  call.args.resize(2);
  const ExprPtr moved = call.Map(kTimestamp, {kTimestamp, kBigInt}, [](Int128 t, int64_t months) {
    return AddMonths(t, months, /*keep_end=*/true);
  });
  if (pattern && !IsNullConstant(pattern)) return MakeCall("date_format", {moved, pattern});
  return MakeCast(MakeCast(moved, kDate), kString);
}

ExprPtr BindFromUnixTime(Call& call) {
  call.Default(1, "uuuu-MM-dd HH:mm:ss", kString);
  return call.Write(kString, {kBigInt},
                    [patterns = Prepared<DatePattern>(call, 1), zone = CallScope::Current().zone](
                        std::string& out, int64_t seconds, Text text) {
                      const DatePattern* pattern = patterns.Get(text);
                      const auto local = zone->ToLocal(Int128{seconds} * kNanosPerSecond);
                      if (pattern == nullptr || !local) return false;
                      pattern->Format(out, *local, *zone, seconds);
                      return true;
                    });
}

ExprPtr BindUnixTimestamp(Call& call) {
  const CallContext context = CallScope::Current();
  if (call.args.empty()) return MakeConstant(context.now / kNanosPerSecond, kBigInt);
  const TimeZone* zone = context.zone;
  if (!call.type(0).is_text()) {
    if (call.type(0).id != kTimestampLocal) call.Coerce(0, kTimestamp);
    call.args = {MakeCast(call.args[0], kTimestampLocal)};
    return call.Map(kBigInt, [](Int128 instant) { return std::optional(SecondsOf(instant)); });
  }
  if (call.args.size() == 1) {
    return call.Map(kBigInt, [zone](Text text) {
      const auto local = HasWholeTime(text) ? ParseTimestamp(text) : std::nullopt;
      return local ? std::optional(SecondsOf(zone->ToInstant(*local))) : std::nullopt;
    });
  }
  return call.Map(kBigInt, [zone, patterns = Prepared<DatePattern>(call, 1)](Text text, Text form) {
    const DatePattern* pattern = patterns.Get(form);
    const auto instant = pattern != nullptr ? pattern->Parse(text, *zone) : std::nullopt;
    return instant ? std::optional(SecondsOf(*instant)) : std::nullopt;
  });
}

ExprPtr BindEpochMillis(Call& call) {
  if (call.type(0).id != kTimestampLocal) call.Coerce(0, kTimestamp);
  return call.Map(kBigInt, [](Int128 time) {
    return std::optional(static_cast<int64_t>(FloorDivide(time, kNanosPerMilli)));
  });
}

// As in Java, a name that is no zone's means UTC.
struct ZoneArgument {
  explicit ZoneArgument(Text name) : zone(TimeZone::Find(name)) {}

  const TimeZone* zone;
};

template <bool kFromUtc>
ExprPtr BindShiftZone(Call& call) {
  if (call.type(0).is_numeric()) call.args[0] = MakeCast(call.args[0], kTimestamp);
  return call.Map(kTimestamp, {kTimestamp},
                  [zones = Prepared<ZoneArgument>(call, 1)](Int128 time, Text name) {
                    const TimeZone* zone = zones.Get(name)->zone;
                    if (zone == nullptr) return std::optional(time);
                    return kFromUtc ? zone->ToLocal(time) : ValidTimestamp(zone->ToInstant(time));
                  });
}

// cast_format(x, pattern, NULL of the type) is `CAST(x AS type FORMAT pattern)`.
ExprPtr BindCastFormat(Call& call) {
  const Type from = call.type(0);
  const Type to = call.type(2);
  const auto is_plain_time = [](const Type& type) {
    return type.id == kDate || type.id == kTimestamp;
  };
  const bool parses = (from.is_text() || from.id == kVoid) && is_plain_time(to);
  if (!parses && !((is_plain_time(from) || from.id == kVoid) && to.is_text())) {
    Fail(ErrorCode::kInvalid,
         "CAST with FORMAT converts between text and a date or timestamp, not {} to {}",
         from.ToString(), to.ToString());
  }
  call.args.pop_back();
  const std::string* text = call.BindText();
  if (text == nullptr) return MakeNull(to);
  const SqlDatePattern pattern(*text, parses);
  if (!parses) {
    return MakeCast(call.Write(kString, {kTimestamp},
                               [pattern](std::string& out, Int128 t) { pattern.Format(out, t); }),
                    to);
  }
  const auto today = std::get<int64_t>(MakeCall("current_date", {})->constant);
  return MakeCast(
      call.Map(kTimestamp, {kString}, [pattern, today](Text s) { return pattern.Parse(s, today); }),
      to);
}

constexpr Function kTimeTextFunctions[] = {
    {"cast_format", 3, 3, "", "", BindCastFormat},
    {"date_format", 2, 2, "date_format(t, pattern)", "A time as text, by a Java pattern",
     BindDateFormat},
    {"add_months", 2, 3, "add_months(date, months[, pattern])",
     "A later date, as a string. A month's last day stays a last day", BindAddMonths},
    {"unix_timestamp to_unix_timestamp", 0, 2, "unix_timestamp([t[, pattern]])",
     "The seconds from 1970 to a local time, or to now", BindUnixTimestamp},
    {"from_unixtime", 1, 2, "from_unixtime(seconds[, pattern])", "The local time, as text",
     BindFromUnixTime},
    {"to_epoch_milli", 1, 1, "to_epoch_milli(t)", "The milliseconds from 1970 to a UTC timestamp",
     BindEpochMillis},
    {"from_utc_timestamp", 2, 2, "from_utc_timestamp(t, zone)",
     "What the zone's clocks show at a UTC time. An unknown zone is UTC", BindShiftZone<true>},
    {"to_utc_timestamp", 2, 2, "to_utc_timestamp(t, zone)",
     "The UTC time at which the zone's clocks show t. An unknown zone is UTC",
     BindShiftZone<false>},
};

}  // namespace

std::span<const Function> TimeTextFunctions() { return kTimeTextFunctions; }

}  // namespace colonnade
