#pragma once

#include <cstdint>

#include "streams/streamed_table.h"
#include "streams/wide_read.h"
#include "tables/sql_table.h"

namespace colonnade {

// The table property that declares, in seconds, how much history a mapped table keeps.
inline constexpr const char* kHistoryProperty = "colonnade.history.seconds";

// The rows of a mapped table as a query would have seen them when the clock read `time`, in
// nanoseconds. Throws kInvalid unless the wide table's history covers that time.
StreamedTable PastRows(const WideRead& read, const SqlTable& mapped, int64_t time);

// Its rows at the read's snapshot, in a range of row keys.
StreamedTable RowsWithin(const WideRead& read, const SqlTable& mapped, const KeyRange& range);

}  // namespace colonnade
