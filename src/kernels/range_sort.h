#pragma once

#include <memory>
#include <span>

#include "kernels/row_order.h"
#include "scan/row_scan.h"

namespace colonnade {

// Sorts the rows of all the streams, in buckets that each hold a range of the first key. Returns
// nullptr if they do not fit the memory.
std::unique_ptr<BatchSource> SortByRanges(std::span<const std::unique_ptr<BatchSource>> streams,
                                          std::span<const SortKey> keys,
                                          const ScanContext& context);

}  // namespace colonnade
