#pragma once

#include "sql/plan/plan.h"

namespace colonnade {

// Turns EXISTS and NOT EXISTS into semi and anti joins, where the subquery only compares its
// columns with the outer ones. DuckDB's general method would group the outer keys and join twice.
Query JoinExistenceTests(const Query& query);

}  // namespace colonnade
