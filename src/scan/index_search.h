#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "scan/row_scan.h"

namespace colonnade {

// Live rows of one part, ascending.
struct PartCandidates {
  const TablePart* part = nullptr;
  std::vector<uint32_t> rows;
};

// Rows among which are all that pass the scan's filter, in table order, found from partition values
// and bitmap indexes. Returns nothing if they would be so many that scanning is faster.
std::optional<std::vector<PartCandidates>> SearchIndexes(const ScanSource& source,
                                                         const ScanContext& context);

}  // namespace colonnade
