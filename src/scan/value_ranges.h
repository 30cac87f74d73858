#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "expr/expr.h"
#include "types/vector.h"

namespace colonnade {

// The values from `low` to `high`, both included. A NULL bound is no bound.
struct ValueRange {
  Value low;
  Value high;
};

// Ascending, disjoint ranges that hold every value of `column` for which `predicate` can be true,
// or nothing if it does not narrow that column down. They may hold other values too, and never
// NULL. Requires that the column is not a floating-point one.
std::optional<std::vector<ValueRange>> RangesOf(const ExprPtr& predicate, ColumnId column);

// For ranges of integers of either width.
bool MayHoldInteger(std::span<const ValueRange> ranges, Int128 low, Int128 high);

}  // namespace colonnade
