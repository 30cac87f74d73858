#pragma once

#include <memory>
#include <string_view>

#include "base/cancel.h"
#include "cells/read.h"
#include "cells/wide_table.h"
#include "filters/filter.h"

namespace colonnade {

// A read whose cells pass through a filter. The filter sees what is left after deletes, expiry, the
// family's version limit, the time range and the choice of columns.
struct FilteredRead {
  ReadOptions cells;
  Filter filter;
  // Whether `cells.versions` counts the versions before the filter, as in HQL, or those that it
  // keeps, as in HBase.
  bool count_versions_first = false;
  // If set, it ends a long search with kCancelled, and must outlive the cursor.
  const CancelToken* cancel = nullptr;
};

// As WideTable's Scan and Get. The cursor does not refer to `read`. Rows and columns that the
// filter rules out by their names are not read, and memory does not grow with the size of a row.
std::unique_ptr<CellCursor> ScanFiltered(const WideTable& table, const KeyRange& range,
                                         const FilteredRead& read,
                                         Direction direction = Direction::kForward,
                                         std::shared_ptr<const Snapshot> snapshot = nullptr);
std::unique_ptr<CellCursor> GetFiltered(const WideTable& table, std::string_view key,
                                        const FilteredRead& read,
                                        std::shared_ptr<const Snapshot> snapshot = nullptr);

}  // namespace colonnade
