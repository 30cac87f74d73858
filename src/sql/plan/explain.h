#pragma once

#include <map>
#include <string>
#include <vector>

#include "sql/plan/plan.h"

namespace colonnade {

// A line for each step, with its inputs indented below it. Subqueries follow the main query. A
// step's note, if it has one, ends its line.
std::vector<std::string> ExplainQuery(const Query& query,
                                      const std::map<const Plan*, std::string>& notes = {});

}  // namespace colonnade
