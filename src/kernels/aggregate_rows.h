#pragma once

#include <optional>
#include <span>

#include "expr/aggregates.h"
#include "scan/row_scan.h"

namespace colonnade {

// Groups a scan's rows, and returns each group's keys and then its aggregates, in no fixed order.
// Returns nothing if the groups outgrow the context's memory. Requires Accumulator::Supports.
std::optional<Batch> AggregateRows(const ScanSource& source, std::span<const ExprPtr> keys,
                                   std::span<const Aggregate> aggregates,
                                   const ScanContext& context);

}  // namespace colonnade
