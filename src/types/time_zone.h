#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// A region's clock rules, or a fixed offset from UTC. Immutable, and alive until the process ends.
// An instant is nanoseconds since 1970 in UTC, and a local time is what a TIMESTAMP holds.
class TimeZone {
 public:
  struct State {
    int offset_seconds;
    bool is_summer;
    std::string_view abbreviation;
  };

  // A region such as `Europe/Paris`, an offset such as `GMT+8` or `-03:30`, or one of Java's short
  // names, such as `PST`. Returns nullptr for anything else.
  static const TimeZone* Find(std::string_view name);
  // The same, but throws kInvalid.
  static const TimeZone& Require(std::string_view name);
  // The one that $TZ names, or else the system's.
  static const TimeZone& OfProcess();
  // The one that a TIMESTAMP WITH LOCAL TIME ZONE is read and shown in.
  static const TimeZone& Of(const Type& type) {
    return type.zone != nullptr ? *type.zone : OfProcess();
  }

  virtual ~TimeZone() = default;

  virtual const std::string& name() const = 0;
  virtual State At(int64_t instant_seconds) const = 0;
  // A time that the clocks skipped or repeated is read with the offset from before the change.
  virtual Int128 ToInstant(Int128 local) const = 0;
  // Returns nothing outside the years 1 to 9999.
  std::optional<Int128> ToLocal(Int128 instant) const;
};

// A timestamp's text, then optionally a zone's name. Without one, the time is in `zone`.
std::optional<Int128> ParseInstant(std::string_view text, const TimeZone& zone);
// `2005-01-02 18:01:00.0 US/Pacific`
void AppendInstant(std::string& out, Int128 instant, const TimeZone& zone);

// `type`, with each TIMESTAMP WITH LOCAL TIME ZONE in it read and shown in `zone`.
Type ShownIn(const TimeZone& zone, Type type);
// The same for each column of `rows`.
std::unique_ptr<BatchSource> ShownIn(const TimeZone& zone, std::unique_ptr<BatchSource> rows);

}  // namespace colonnade
