#include "hbase_shell/call.h"

#include "base/error.h"
#include "hbase_shell/arguments.h"

namespace colonnade::hbase {

TableName Call::table_name() const {
  const std::string& text = TextOf(arguments.front(), "The table's name");
  const size_t colon = text.find(':');
  if (colon == std::string::npos) return {std::string(kDefaultDatabase), text};
  return {text.substr(0, colon), text.substr(colon + 1)};
}

std::shared_ptr<WideTable> Call::OpenTable() const {
  std::shared_ptr<WideTable> table = warehouse.FindWideTable(table_name());
  if (!table) Fail(ErrorCode::kNotFound, "Unknown table {}!", arguments.front().text);
  return table;
}

TimeScale::TimeScale(const WideTable& table)
    : per_milli_(NanosPer(TimeUnit::kMilliseconds) / NanosPer(table.schema().time_unit)) {}

int64_t TimeScale::First(const Argument& millis) const {
  const int64_t value = IntegerOf(millis, "A timestamp", 0, kNow);
  return value >= kNow / per_milli_ ? kNow : value * per_milli_;
}

int64_t TimeScale::Last(const Argument& millis) const {
  const int64_t first = First(millis);
  return first == kNow ? kNow : first + (per_milli_ - 1);
}

ColumnSelector ParseColumn(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) return {std::string(text), std::nullopt};
  return {std::string(text.substr(0, colon)), std::string(text.substr(colon + 1))};
}

KeyRange RowsWithPrefix(const std::string& prefix) {
  KeyRange range{prefix, prefix.substr(0, prefix.find_last_not_of('\xFF') + 1)};
  if (!range.end.empty()) ++range.end.back();
  return range;
}

}  // namespace colonnade::hbase
