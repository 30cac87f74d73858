#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "kernels/row_order.h"
#include "scan/row_scan.h"

namespace colonnade {

// The first `limit` rows of `outputs` in the order of `keys`, which name outputs. Returns nothing
// if it would have to hold so many rows that a sort which spills should do the job.
//
// Once it has `limit` rows, the last one's first key becomes a filter of the scan, so that most
// rows are rejected on their codes, and most blocks on their zone maps.
std::optional<Batch> TopRows(const ScanSource& source, std::span<const ExprPtr> outputs,
                             std::span<const SortKey> keys, size_t limit,
                             const ScanContext& context);

// The same for a stream of rows that have at least one column.
std::optional<Batch> TopRows(BatchSource& rows, std::span<const SortKey> keys, size_t limit,
                             size_t memory_bytes);

}  // namespace colonnade
