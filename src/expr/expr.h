#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "types/type.h"
#include "types/vector.h"

namespace colonnade {

// In a plan, unique across the query. In an expression being evaluated, a position in the batch.
using ColumnId = uint32_t;

// Computes `rows` results from arguments of that length. Thread-safe. Bad values give NULL, not
// an exception: a kernel may be run on values that no selected row holds, such as every entry of
// a dictionary or the untaken branch of a CASE.
using Kernel = std::function<Vector(std::span<const Vector> args, size_t rows)>;

class RepeatedConstant;
struct Expr;
using ExprPtr = std::shared_ptr<const Expr>;

// A typed expression in which every coercion is explicit. Immutable.
struct Expr {
  enum class Kind : uint8_t { kColumn, kConstant, kCall, kSubquery };

  bool IsCall(std::string_view function) const { return kind == Kind::kCall && name == function; }

  Kind kind = Kind::kConstant;
  Type type;
  // kColumn: the column. kSubquery: its place in the query's list of subqueries.
  ColumnId id = 0;
  Value constant;
  // kConstant: spares each batch from repeating the value. May be nullptr.
  std::shared_ptr<RepeatedConstant> repeated;
  // kCall: the canonical name. With the types and the arguments it determines the kernel.
  // kSubquery: "exists", "scalar", or "in", whose arguments are the values looked for.
  std::string name;
  std::vector<ExprPtr> args;
  Kernel kernel;
  // How many of the last arguments are constants that the kernel already holds, and is not passed.
  size_t bound_args = 0;
  // The call may give another result each time, as rand() does.
  bool is_volatile = false;
};

ExprPtr MakeColumn(ColumnId id, Type type);
ExprPtr MakeConstant(Value value, Type type);

// Requires that `expr` holds no subquery.
Vector Evaluate(const Expr& expr, const Batch& input);

bool SameExpr(const Expr& a, const Expr& b);
// Whether `test` holds for `expr` or anything below it.
bool AnyNode(const Expr& expr, const std::function<bool(const Expr&)>& test);
// Ascending, each once.
std::vector<ColumnId> ColumnsOf(const Expr& expr);
// Replaces each outermost node for which `replace` returns an expression, of the same type.
ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& replace);
// The terms of nested ANDs. None for nullptr.
std::vector<ExprPtr> Conjuncts(const ExprPtr& predicate);
// As HiveQL, for EXPLAIN and messages.
std::string ToString(const Expr& expr, const std::function<std::string(ColumnId)>& column_name);

}  // namespace colonnade
