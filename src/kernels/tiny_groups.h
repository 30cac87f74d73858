#pragma once

// Where most groups have only a few rows, each thread's table would be as large as the input, and
// merging them would repeat the work on one thread. Such rows are grouped a bucket at a time.

#include <memory>
#include <span>

#include "kernels/grouping.h"

namespace colonnade {

// Returns nullptr if a sample shows larger groups, or if the rows do not fit the memory.
std::unique_ptr<BatchSource> AggregateTinyGroups(const std::shared_ptr<const GroupingPlan>& plan,
                                                 const ScanSource& source,
                                                 std::span<const Piece> pieces,
                                                 const ScanContext& context);

}  // namespace colonnade
