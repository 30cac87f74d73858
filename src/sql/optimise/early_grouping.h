#pragma once

#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Where a query aggregates one table's values after joining it, groups that table first on the
// kernels, by the columns that the rest of the query uses, if that leaves far fewer rows to join.
// Returns the query with those groups as constant rows.
Query GroupBeforeJoins(const Query& query, const QueryInputs& inputs, const ScanContext& context);

}  // namespace colonnade
