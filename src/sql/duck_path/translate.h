#pragma once

#include "duck/query.h"
#include "sql/plan/distinct_counts.h"
#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Writes a query as DuckDB's SQL. No name or text of the user's appears in it: columns are named
// by id, and bytes are written in hexadecimal. With `spares_small_joins`, those are not rewritten.
DuckQuery TranslateForDuck(const Query& query, const QueryInputs& inputs,
                           const DistinctCounts& counts, bool spares_small_joins);

}  // namespace colonnade
