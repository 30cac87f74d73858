#pragma once

// The table of scalar functions and operators, by subject.

#include <cstddef>
#include <span>
#include <string_view>

#include "expr/call.h"

namespace colonnade {

using Text = std::string_view;

struct Function {
  std::string_view names;  // Separated by spaces. The first is canonical.
  size_t min_args;
  size_t max_args;
  // As in FunctionSummary. Both are empty for one that only syntax calls, which is not listed.
  std::string_view signature;
  std::string_view description;
  ExprPtr (*bind)(Call& call);
};

std::span<const Function> ArithmeticFunctions();
std::span<const Function> ArrayFunctions();
std::span<const Function> ComparisonFunctions();
std::span<const Function> ConditionFunctions();
std::span<const Function> DateFunctions();
std::span<const Function> DigestFunctions();
std::span<const Function> EncodingFunctions();
std::span<const Function> HashFunctions();
std::span<const Function> IntervalFunctions();
std::span<const Function> JsonFunctions();
std::span<const Function> MaskFunctions();
std::span<const Function> MathsFunctions();
std::span<const Function> NestedFunctions();
std::span<const Function> NumberFormatFunctions();
std::span<const Function> PatternFunctions();
std::span<const Function> PrintfFunctions();
std::span<const Function> RoundingFunctions();
std::span<const Function> SearchFunctions();
std::span<const Function> SessionFunctions();
std::span<const Function> StringFunctions();
std::span<const Function> TimeTextFunctions();
std::span<const Function> UrlFunctions();
std::span<const Function> XmlFunctions();

}  // namespace colonnade
