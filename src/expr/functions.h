#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"

namespace colonnade {

// Makes a call of a built-in function or operator, with Hive's coercions made explicit and
// constants folded. Throws kNotFound for an unknown name and kInvalid for unfit arguments.
//
// Operators are named as they are written, and planners may rely on these canonical forms:
//   = <> < <= > >= <=>  two arguments of one physical form and scale
//   and, or             two or more booleans
//   not, isnull, isnotnull, coalesce
//   in                  the value, then the list, all of one physical form and scale
//   case                condition, result, ..., and always the ELSE result
//   cast                one argument
// `between` and `if` are rewritten into these. `+` and `-` take one argument or two. Names are in
// lower case. `current_date` and its like read the thread's CallScope.
ExprPtr MakeCall(std::string_view name, std::vector<ExprPtr> args);

enum class FunctionKind : uint8_t { kScalar, kAggregate, kWindow, kTable };

struct FunctionSummary {
  std::string_view name;
  std::string_view names;        // All that it has, separated by spaces. The first is canonical.
  std::string_view signature;    // As it is written: `substr(s, start[, length])`, `a + b`.
  std::string_view description;  // One line.
  FunctionKind kind = FunctionKind::kScalar;
  std::string_view group;  // A heading in the manual: `Strings`.
};

// Every operator and function of any kind, under each of its names, sorted by name.
std::span<const FunctionSummary> ListFunctions();

// The lines of DESCRIBE FUNCTION [EXTENDED]. Throws kNotFound.
std::vector<std::string> DescribeFunction(std::string_view name, bool extended);

// Returns `expr` itself if it has that type. Throws kInvalid if Hive has no such cast.
ExprPtr MakeCast(ExprPtr expr, const Type& type);

// The AND of `terms`, or nullptr if there are none.
ExprPtr MakeConjunction(std::vector<ExprPtr> terms);

// Converts `values` to one physical form and scale, in which they compare as they do in Hive.
// Throws kInvalid if they cannot be compared.
void MakeComparable(std::span<ExprPtr> values);

// The type in which Hive compares the two, if it can.
std::optional<Type> ComparisonType(const Type& a, const Type& b);
// The type that holds both as branches of a CASE or a UNION, if there is one.
std::optional<Type> CommonType(const Type& a, const Type& b);

}  // namespace colonnade
