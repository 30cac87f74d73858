#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "scan/row_scan.h"

namespace colonnade {

// The first places of each group, of which only the first sort key is known.
struct Leaders {
  std::vector<ExprPtr> group_keys;
  ExprPtr sort_key;
  bool descending = false;
  bool nulls_first = false;
  size_t places = 0;
  bool ties_share_a_place = false;  // As with dense_rank.
};

// Returns the table with the rows masked that fail the source's filter, and most of those that
// cannot be among the leaders. Returns nullptr if too few would go to repay its two scans.
std::shared_ptr<const TableData> MaskFollowers(const ScanSource& source, const Leaders& leaders,
                                               const ScanContext& context);

}  // namespace colonnade
