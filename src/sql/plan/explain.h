#pragma once

#include <string>
#include <vector>

#include "sql/plan/plan.h"

namespace colonnade {

// A line for each step, with its inputs indented below it. Subqueries follow the main query.
std::vector<std::string> ExplainQuery(const Query& query);

}  // namespace colonnade
