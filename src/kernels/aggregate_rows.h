#pragma once

#include <memory>
#include <span>

#include "expr/aggregates.h"
#include "scan/row_scan.h"

namespace colonnade {

bool KernelsCanAggregate(const Aggregate& aggregate);

// Groups a scan's rows, and returns each group's keys and then its aggregates, in no fixed order.
// Returns nullptr if the groups outgrow the context's memory. Requires KernelsCanAggregate.
std::unique_ptr<BatchSource> AggregateRows(const ScanSource& source, std::span<const ExprPtr> keys,
                                           std::span<const Aggregate> aggregates,
                                           const ScanContext& context);

// The same for a stream of rows, on the caller's thread.
std::unique_ptr<BatchSource> AggregateRows(BatchSource& rows, std::span<const ExprPtr> keys,
                                           std::span<const Aggregate> aggregates,
                                           size_t memory_bytes);

}  // namespace colonnade
