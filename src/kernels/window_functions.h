#pragma once

#include <optional>
#include <span>
#include <vector>

#include "expr/aggregates.h"
#include "kernels/row_order.h"

namespace colonnade {

// A primitive over a frame, whose ends are as sql/plan/plan.h has them.
struct FramedCall {
  Aggregate function;
  bool range = true;
  std::optional<Int128> start;
  std::optional<Int128> end = 0;
};

bool KernelsCanCompute(const FramedCall& call);

// Sorts `rows`, which are whole partitions, and appends a column for each call. The first
// `partition_keys` of `keys` tell the partitions apart. Arguments name columns by position.
Batch WithWindows(const Batch& rows, std::span<const SortKey> keys, size_t partition_keys,
                  std::span<const FramedCall> calls);

}  // namespace colonnade
