#pragma once

#include "sql/plan/plan.h"

namespace colonnade {

// Moves each condition as near to its table as it can go without changing the result, and into
// the scan where it gets that far. Column ids are kept.
Query PushDownFilters(const Query& query);

}  // namespace colonnade
