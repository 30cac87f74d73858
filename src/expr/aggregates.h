#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"

namespace colonnade {

// A primitive aggregate: one that means the same in the kernels and in DuckDB. NULLs are skipped.
//   count     BIGINT. No argument counts rows. With DISTINCT it may have several, and then skips
//             rows in which any is NULL.
//   sum       DOUBLE for doubles; for integers and decimals exact, as DECIMAL(38, scale)
//   min, max  the argument's type
// Any other name is one of DuckDB's aggregates, which the kernels do not run.
struct Aggregate {
  std::string name;
  std::vector<ExprPtr> args;
  bool distinct = false;
  Type type;
};

bool IsAggregateFunction(std::string_view name);

// Expresses one of Hive's aggregates through primitive ones, as avg is through sum and count.
// `compute` is given each primitive and returns the column that will hold its result.
ExprPtr MakeAggregateCall(std::string_view name, std::vector<ExprPtr> args, bool distinct,
                          const std::function<ExprPtr(Aggregate)>& compute);

}  // namespace colonnade
