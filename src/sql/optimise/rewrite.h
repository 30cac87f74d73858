#pragma once

#include "sql/plan/plan.h"

namespace colonnade {

// Applies every rewrite that needs no table's rows.
Query RewriteQuery(const Query& analysed);

}  // namespace colonnade
