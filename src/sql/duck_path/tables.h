#pragma once

// What DuckDB's scans read.

#include "duck/query.h"
#include "scan/row_scan.h"

namespace colonnade {

DuckTable TableOf(const ScanSource& source);
DuckTable TableOf(const Batch& rows);

}  // namespace colonnade
