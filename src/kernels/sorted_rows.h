#pragma once

// Both return nullptr unless a row fits one integer (see RowPacking), and all of them the memory.

#include <memory>
#include <span>

#include "kernels/row_order.h"
#include "scan/row_scan.h"

namespace colonnade {

// Every row of `outputs`, in the order of `keys`, which name outputs.
std::unique_ptr<BatchSource> SortedRows(const ScanSource& source, std::span<const ExprPtr> outputs,
                                        std::span<const SortKey> keys, const ScanContext& context);

// The distinct rows of `outputs`. It declines if they are so few that grouping is faster.
std::unique_ptr<BatchSource> ManyDistinctRows(const ScanSource& source,
                                              std::span<const ExprPtr> outputs,
                                              const ScanContext& context);

}  // namespace colonnade
