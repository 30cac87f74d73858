#pragma once

// The meanings on times of the names that they share with numbers.

#include "expr/call.h"

namespace colonnade {

// Binds `+` or `-` where an operand is a time or an interval.
ExprPtr BindTimeOperator(Call& call);

// Binds `trunc(date, unit)`.
ExprPtr BindDateTruncation(Call& call);

}  // namespace colonnade
