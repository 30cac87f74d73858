#pragma once

#include <string_view>
#include <vector>

#include "expr/aggregates.h"

namespace colonnade {

// Whether it is one of those that only a window has. They are primitives as they stand:
//   row_number, rank, dense_rank, percent_rank, cume_dist
//   ntile                    of a constant
//   lag, lead                the value, a constant distance, and a default of the value's type
//   first_value, last_value  the value
bool IsWindowFunction(std::string_view name);

// As MakeAggregateCall, for such a function or an aggregate.
ExprPtr MakeWindowCall(std::string_view name, std::vector<ExprPtr> args, CallOptions options,
                       const ComputeAggregate& compute);

}  // namespace colonnade
