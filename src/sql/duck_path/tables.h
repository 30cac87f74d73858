#pragma once

// What DuckDB's scans read.

#include "duck/query.h"
#include "scan/row_scan.h"
#include "streams/streamed_table.h"

namespace colonnade {

DuckTable TableOf(const ScanSource& source);
DuckTable TableOf(const StreamedTable& table);

}  // namespace colonnade
