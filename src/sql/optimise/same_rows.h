#pragma once

#include "sql/plan/plan.h"

namespace colonnade {

// Whether two plans of one query are sure to yield the same rows, as two uses of a WITH query or a
// view do. It knows only scans, filters, projections and aggregates that use no outer column.
bool YieldSameRows(const Plan& a, const Plan& b);

}  // namespace colonnade
