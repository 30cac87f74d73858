#pragma once

#include <cstddef>
#include <map>

#include "expr/expr.h"

namespace colonnade {

// About the most values that some columns of a query's scans have left, after join filters.
using DistinctCounts = std::map<ColumnId, size_t>;

}  // namespace colonnade
