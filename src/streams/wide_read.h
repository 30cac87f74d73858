#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "base/cancel.h"
#include "cells/wide_table.h"
#include "expr/expr.h"

namespace colonnade {

// A query's read of a wide table's cells.
struct WideRead {
  // Cuts ascending ranges of row keys so that threads can share them.
  std::vector<KeyRange> Pieces(std::vector<KeyRange> ranges) const;
  // A guess at how many rows they hold.
  size_t EstimateRows(const std::vector<KeyRange>& pieces) const;

  std::shared_ptr<const WideTable> table;
  std::shared_ptr<const Snapshot> snapshot;
  ExprPtr filter;  // By column position. May be nullptr.
  size_t threads = 1;
  const CancelToken* cancel = nullptr;  // Must outlive whatever is read.
};

// Ascending ranges that hold every value of a STRING column for which `filter` can be true.
std::vector<KeyRange> NamesWanted(const ExprPtr& filter, ColumnId column);
bool IsOneKey(const KeyRange& range);

}  // namespace colonnade
