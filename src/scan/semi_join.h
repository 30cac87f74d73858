#pragma once

// Narrows a scan to the rows that can meet a partner in a join.

#include <cstddef>
#include <memory>
#include <span>

#include "scan/key_set.h"
#include "scan/row_scan.h"

namespace colonnade {

// Rows whose `key` is not in `values` may be dropped.
struct KeyCondition {
  ExprPtr key;
  std::shared_ptr<const KeySet> values;
};

// Returns the table with every row masked that fails the source's filter, and nearly every row that
// fails a condition. It takes a bit for each row.
std::shared_ptr<const TableData> MaskRejected(const ScanSource& source,
                                              std::span<const KeyCondition> conditions,
                                              const ScanContext& context);

// The values of `key` in the source's rows. It takes eight bytes for each of them meanwhile.
KeySet CollectKeys(const ScanSource& source, const ExprPtr& key, size_t max_bits,
                   const ScanContext& context);

}  // namespace colonnade
