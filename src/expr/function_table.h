#pragma once

// The table of scalar functions and operators, by subject.

#include <cstddef>
#include <span>
#include <string_view>

#include "expr/call.h"

namespace colonnade {

struct Function {
  std::string_view names;  // Separated by spaces. The first is canonical.
  size_t min_args;
  size_t max_args;
  std::string_view description;
  ExprPtr (*bind)(Call& call);
};

std::span<const Function> ArithmeticFunctions();
std::span<const Function> ComparisonFunctions();
std::span<const Function> ConditionFunctions();
std::span<const Function> DateFunctions();
std::span<const Function> EncodingFunctions();
std::span<const Function> MathsFunctions();
std::span<const Function> PatternFunctions();
std::span<const Function> RoundingFunctions();
std::span<const Function> StringFunctions();

}  // namespace colonnade
