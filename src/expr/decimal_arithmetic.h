#pragma once

#include "expr/call.h"

namespace colonnade {

// Binds `+`, `-`, `*`, `/` or `%` over two integers or decimals, with Hive's result type.
ExprPtr BindDecimalOperator(Call& call);

// The same, rounded to the decimal type `result`, and NULL where that overflows. For `/`, the
// result's scale is at least that of the dividend less that of the divisor.
ExprPtr BindDecimalOperator(Call& call, const Type& result);

}  // namespace colonnade
