#pragma once

#include <cstddef>
#include <vector>

#include "tables/sql_table.h"

namespace colonnade {

// The places, ascending, of the columns that the property `colonnade.index.columns` names. Throws
// kInvalid if one cannot have an index.
std::vector<size_t> IndexedColumns(const SqlTable& table);

}  // namespace colonnade
