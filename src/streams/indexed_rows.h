#pragma once

#include <optional>

#include "scan/row_scan.h"
#include "streams/streamed_table.h"

namespace colonnade {

// The same rows as the scan's, in the same order, but fetched one by one. Returns nothing unless
// bitmap indexes leave so few that this beats scanning.
std::optional<StreamedTable> IndexedRows(const ScanSource& source, const ScanContext& context);

}  // namespace colonnade
