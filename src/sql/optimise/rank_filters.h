#pragma once

#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Where a query keeps only the first few ranks of a window, masks in `inputs` most of the rows that
// would rank lower, so that DuckDB sorts few.
void ApplyRankFilters(const Query& query, QueryInputs& inputs, const ScanContext& context);

}  // namespace colonnade
