#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "cells/wide_table.h"

namespace colonnade::hbase {

// HBase's clients count in milliseconds, whatever the table does. kNow stays as it is. A time that
// the table cannot hold throws kInvalid.
class TimeScale {
 public:
  explicit TimeScale(const WideTable& table);

  bool is_milliseconds() const { return per_milli_ == 1; }

  // The first and last of the table's timestamps within the millisecond given.
  int64_t First(int64_t millis) const;
  int64_t Last(int64_t millis) const;
  // The same as First, but any time too late for the table is the latest.
  int64_t Bound(int64_t millis) const;
  // Reads only that millisecond.
  void Select(int64_t millis, ReadOptions& options) const;
  // Rounds down, before 1970 too.
  int64_t Millis(int64_t timestamp) const {
    if (is_milliseconds()) return timestamp;
    return timestamp / per_milli_ - (timestamp % per_milli_ < 0 ? 1 : 0);
  }

 private:
  int64_t per_milli_;
};

// The timestamps in `column` that a client sees as `millis`, of which a table in nanoseconds may
// have several. If it has none, the one that a new cell would get.
std::vector<int64_t> TimestampsShownAs(int64_t millis, const WideTable& table, std::string_view row,
                                       const ColumnSelector& column);

}  // namespace colonnade::hbase
