#include "hbase_rules/time_scale.h"

#include <algorithm>

#include "base/error.h"

namespace colonnade::hbase {

TimeScale::TimeScale(const WideTable& table)
    : per_milli_(NanosPer(TimeUnit::kMilliseconds) / NanosPer(table.schema().time_unit)) {}

int64_t TimeScale::Bound(int64_t millis) const {
  // Only HQL's tables reach back before 1970.
  const int64_t limit = kNow / per_milli_;
  if (const int64_t least = is_milliseconds() ? 0 : -limit; millis < least) {
    Fail(ErrorCode::kInvalid, "A timestamp must be at least {}, not {}", least, millis);
  }
  return millis >= limit ? kNow : millis * per_milli_;
}

int64_t TimeScale::First(int64_t millis) const {
  const int64_t first = Bound(millis);
  if (first == kNow && millis != kNow) {
    Fail(ErrorCode::kInvalid, "The timestamp {} ms is past 2262, where this table's times end",
         millis);
  }
  return first;
}

int64_t TimeScale::Last(int64_t millis) const {
  const int64_t first = First(millis);
  return first == kNow ? kNow : first + (per_milli_ - 1);
}

void TimeScale::Select(int64_t millis, ReadOptions& options) const {
  options.min_time = First(millis);
  options.max_time = std::min(Last(millis), kNow - 1) + 1;
}

std::vector<int64_t> TimestampsShownAs(int64_t millis, const WideTable& table, std::string_view row,
                                       const ColumnSelector& column) {
  std::vector<int64_t> timestamps;
  const TimeScale scale(table);
  if (!scale.is_milliseconds()) {
    ReadOptions options{.columns = {column}, .versions = 0};
    scale.Select(millis, options);
    for (const auto cursor = table.Get(row, options); const Cell* cell = cursor->Next();) {
      timestamps.push_back(cell->timestamp);
    }
  }
  if (timestamps.empty()) timestamps.push_back(scale.First(millis));
  return timestamps;
}

}  // namespace colonnade::hbase
