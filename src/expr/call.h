#pragma once

// What the files that define built-in functions share.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>
#include <vector>

#include "expr/expr.h"
#include "expr/functions.h"
#include "types/map.h"

namespace colonnade {

// A call on its way to becoming an Expr.
struct Call {
  const Type& type(size_t index) const { return args[index]->type; }

  // Converts an argument as Hive does for a parameter of type `to`, or throws kInvalid. Any
  // integer serves for a BIGINT parameter, and any text for a STRING.
  void Coerce(size_t index, const Type& to);
  void CoerceAll(const Type& to);
  // Converts text and NULL to DOUBLE, and refuses anything else that is not a number.
  void CoerceToNumber(size_t index);
  // Casts the arguments at `indexes` to their common type, and returns it.
  Type Unify(std::span<const size_t> indexes);
  Type UnifyAll();
  // Supplies the argument at `index` if the call stops short of it.
  void Default(size_t index, Value value, const Type& value_type);
  // The value of an argument that must be a constant.
  const Value& Constant(size_t index) const;
  // Takes the last argument that is still passed, which must be a constant string, out of those
  // that the kernel is given. Returns nullptr if it is NULL.
  const std::string* BindText();
  [[noreturn]] void Reject(size_t index, std::string_view wanted) const;

  // These finish the call, as a constant if all its arguments are.
  ExprPtr Finish(const Type& result, Kernel kernel);
  // `op` is as for colonnade::Map.
  template <typename Op>
  ExprPtr Map(const Type& result, const Op& op) {
    return Finish(result, [result, op](std::span<const Vector> inputs, size_t /*rows*/) {
      return colonnade::Map(result, inputs, op);
    });
  }
  // First coerces each argument to its parameter.
  template <typename Op>
  ExprPtr Map(const Type& result, std::initializer_list<TypeId> params, const Op& op) {
    for (size_t i = 0; i < params.size(); ++i) Coerce(i, params.begin()[i]);
    return Map(result, op);
  }
  // The same, with `op` as for colonnade::Write.
  template <typename Op>
  ExprPtr Write(const Type& result, std::initializer_list<TypeId> params, const Op& op) {
    for (size_t i = 0; i < params.size(); ++i) Coerce(i, params.begin()[i]);
    return Finish(result, [result, op](std::span<const Vector> inputs, size_t /*rows*/) {
      return colonnade::Write(result, inputs, op);
    });
  }
  // Defines the call through other functions. `define` is given stand-ins for the arguments, which
  // are computed once however often it uses them.
  ExprPtr Compose(ExprPtr (*define)(std::span<const ExprPtr> args));

  std::string_view name;
  std::vector<ExprPtr> args;
  size_t bound_args = 0;  // These two are as in Expr.
  bool is_volatile = false;
};

inline bool IsConstant(const ExprPtr& expr) { return expr->kind == Expr::Kind::kConstant; }
inline bool IsNullConstant(const ExprPtr& expr) {
  return IsConstant(expr) && std::holds_alternative<std::monostate>(expr->constant);
}
inline ExprPtr MakeNull(const Type& type) { return MakeConstant({}, type); }

inline constexpr size_t kAnyNumber = SIZE_MAX;

// Throws kInvalid unless `count` is in [min_args, max_args].
void CheckArgumentCount(std::string_view name, size_t count, size_t min_args, size_t max_args);

// Every name of every aggregate, window function and table function.
std::vector<FunctionSummary> AggregateSummaries();
// Appends a copy of `function` for each of its names.
void AppendSummaries(std::vector<FunctionSummary>& list, const FunctionSummary& function);
// Splits names that are separated by spaces.
std::vector<std::string_view> SplitNames(std::string_view names);

}  // namespace colonnade
