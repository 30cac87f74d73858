#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "base/cancel.h"
#include "cells/wide_table.h"
#include "expr/expr.h"
#include "scan/value_ranges.h"

namespace colonnade {

// A query's read of a wide table's cells.
struct WideRead {
  // Ascending ranges of row keys that hold every row which passes the filter, cut so that threads
  // can share them. `key` is the STRING column that is the row key, if there is one.
  std::vector<KeyRange> Pieces(std::optional<ColumnId> key) const;
  // A guess at how many rows they hold.
  size_t EstimateRows(const std::vector<KeyRange>& pieces) const;

  std::shared_ptr<const WideTable> table;
  std::shared_ptr<const Snapshot> snapshot;
  ExprPtr filter;  // By column position. May be nullptr.
  size_t threads = 1;
  const CancelToken* cancel = nullptr;  // Must outlive whatever is read.
};

// For a range of STRING values.
KeyRange KeysOf(const ValueRange& range);
bool IsOneKey(const KeyRange& range);

}  // namespace colonnade
