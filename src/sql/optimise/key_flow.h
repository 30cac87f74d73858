#pragma once

#include <vector>

#include "sql/plan/plan.h"

namespace colonnade {

// A join key at a step without inputs: one of its columns, by position, perhaps in casts
// and with constants added.
struct LeafKey {
  const Plan* leaf = nullptr;
  ExprPtr key;
};

// The query's result stays the same if `to` loses the rows whose key `from` does not have. That
// holds whatever rows the leaves have, so flows can be applied one after another.
struct KeyFlow {
  LeafKey from;
  LeafKey to;
};

// Finds them in the equalities of joins, of correlated subqueries and of IN subqueries.
std::vector<KeyFlow> FindKeyFlows(const Query& query);

}  // namespace colonnade
