#pragma once

// What DuckDB's scans read.

#include "duck/query.h"
#include "scan/row_scan.h"
#include "streams/streamed_table.h"

namespace colonnade {

// `most_values` bounds the guess at each column's distinct values.
DuckTable TableOf(const ScanSource& source, std::vector<size_t> most_values);
DuckTable TableOf(const StreamedTable& table);

// The table with only the columns at `positions`.
DuckTable WithColumns(DuckTable table, const std::vector<ColumnId>& positions);

}  // namespace colonnade
