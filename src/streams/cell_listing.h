#pragma once

#include <cstdint>
#include <vector>

#include "streams/streamed_table.h"
#include "streams/wide_read.h"
#include "tables/sql_table.h"

namespace colonnade {

// row, family, qualifier, timestamp and value.
std::vector<SqlColumn> CellColumns();

// A wide table as one such row for each visible cell: the first `versions` of each column, or with
// 0 all. Rows, families and columns that the filter rules out by name are not read.
StreamedTable ListCells(const WideRead& read, uint32_t versions);

}  // namespace colonnade
