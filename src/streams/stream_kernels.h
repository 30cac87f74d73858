#pragma once

#include <optional>
#include <span>

#include "expr/aggregates.h"
#include "kernels/row_order.h"
#include "streams/streamed_table.h"

namespace colonnade {

// These do for a streamed table what their namesakes in kernels/ do for one of segments.

std::optional<Batch> AggregateRows(StreamedTable table, std::span<const ExprPtr> keys,
                                   std::span<const Aggregate> aggregates,
                                   const ScanContext& context);

std::optional<Batch> TopRows(StreamedTable table, std::span<const ExprPtr> outputs,
                             std::span<const SortKey> keys, size_t limit,
                             const ScanContext& context);

}  // namespace colonnade
