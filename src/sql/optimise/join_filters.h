#pragma once

#include "sql/plan/distinct_counts.h"
#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Masks, in `inputs`, rows that no join of the query can use. A scan tests a key in about a
// nanosecond and a join in ten or more, so selective tables are read first, and their keys filter
// the others. It also leaves DuckDB true counts of rows and keys to plan with.
DistinctCounts ApplyJoinFilters(const Query& query, QueryInputs& inputs,
                                const ScanContext& context);

}  // namespace colonnade
