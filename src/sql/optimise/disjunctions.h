#pragma once

#include "sql/plan/plan.h"

namespace colonnade {

// An OR that spans tables hides both join keys and filters. This takes out the terms that all its
// branches share, and adds what it implies for each table alone, for push-down to place.
Query FactorDisjunctions(const Query& query);

}  // namespace colonnade
