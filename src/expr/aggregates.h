#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"

namespace colonnade {

// A primitive aggregate: one that means the same in the kernels and in DuckDB. NULLs are skipped.
//   count          BIGINT. No argument counts rows. With DISTINCT it may have several, and then
//                  skips rows in which any is NULL.
//   sum            DOUBLE for doubles; for integers and decimals exact, as DECIMAL(38, scale)
//   min, max       the argument's type
//   covar_pop      of two doubles. NaN if either is ever NaN or infinite.
//   quantile_cont  of a double, at a constant fraction
// Other names are those of aggregate/collector.h and, in a window, of windows.h.
struct Aggregate {
  std::string name;
  std::vector<ExprPtr> args;
  bool distinct = false;
  Type type;
  bool ignore_nulls = false;  // Of a window function.
};

bool SameAggregate(const Aggregate& a, const Aggregate& b);

// The keywords that were written with a call.
struct CallOptions {
  bool distinct = false;
  bool ignore_nulls = false;
  bool descending = false;  // WITHIN GROUP (ORDER BY ... DESC)
};

// Is given a primitive, and returns the column that will hold its result.
using ComputeAggregate = std::function<ExprPtr(Aggregate)>;

bool IsAggregateFunction(std::string_view name);

// Expresses one of Hive's aggregates through primitive ones, as avg is through sum and count.
ExprPtr MakeAggregateCall(std::string_view name, std::vector<ExprPtr> args, CallOptions options,
                          const ComputeAggregate& compute);

// `grouping`: the number made of these bits of GROUPING__ID, of which the last is lowest.
ExprPtr MakeGroupingBits(ExprPtr set, std::span<const size_t> bits);

}  // namespace colonnade
