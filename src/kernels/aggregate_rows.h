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

// The same for the rows of one or more streams, each of which gets a thread.
std::unique_ptr<BatchSource> AggregateRows(std::span<const std::unique_ptr<BatchSource>> streams,
                                           std::span<const ExprPtr> keys,
                                           std::span<const Aggregate> aggregates,
                                           const ScanContext& context);

}  // namespace colonnade
