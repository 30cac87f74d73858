// Subqueries in expressions.

#include <utility>

#include "expr/call.h"
#include "sql/analyse/binder.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

// Casts `values` and the columns of `plan` to the types in which they compare.
PlanPtr MatchTypes(std::span<ExprPtr> values, PlanPtr plan, PlanBuilder& builder) {
  std::vector<Type> types;
  for (ExprPtr& value : values) {
    const Type& selected = plan->columns[types.size()].type;
    const std::optional<Type> type = ComparisonType(value->type, selected);
    if (!type) {
      Fail(ErrorCode::kInvalid, "Cannot compare {} with {}", value->type.ToString(),
           selected.ToString());
    }
    value = MakeCast(value, *type);
    types.push_back(*type);
  }
  return builder.Coerce(std::move(plan), types);
}

}  // namespace

PlanPtr Binder::AnalyseSubquery(const ast::Query& query, size_t columns) {
  Surroundings inside = around_;
  inside.outer = this;
  PlanPtr plan = AnalyseRelation(query, inside).plan;
  if (columns != 0 && plan->columns.size() != columns) {
    Fail(ErrorCode::kInvalid, "This subquery must select {} column{}, but selects {}", columns,
         columns == 1 ? "" : "s", plan->columns.size());
  }
  return plan;
}

ExprPtr Binder::BindSubquery(const ast::Expr& expr) {
  PlanBuilder& builder = around_.state.builder;
  Expr bound{.kind = Expr::Kind::kSubquery, .type = TypeId::kBoolean, .name = expr.name};
  if (expr.name == "in") bound.args = BindRow(expr.args.front());
  PlanPtr plan = AnalyseSubquery(*expr.query, expr.name == "scalar" ? 1 : bound.args.size());
  if (expr.name == "scalar") bound.type = plan->columns.front().type;
  if (expr.name == "in") plan = MatchTypes(bound.args, std::move(plan), builder);
  bound.id = builder.AddSubquery(std::move(plan));
  return std::make_shared<const Expr>(std::move(bound));
}

// Only the subquery's least and greatest values matter, and whether it has a NULL or no row.
ExprPtr Binder::BindAny(const ast::Expr& expr) {
  PlanBuilder& builder = around_.state.builder;
  ExprPtr value = Regroup(BindNode(expr.args.front()), expr);
  const PlanPtr rows = MatchTypes({&value, 1}, AnalyseSubquery(*expr.query, 1), builder);
  const ExprPtr other = Reference(rows->columns.front());

  Grouping summary(builder, rows, {});
  const auto holds_for = [&](const char* extreme) {
    return MakeCall(expr.name, {value, summary.Compute({extreme, {other}, false, other->type})});
  };
  const ExprPtr holds = expr.name == "<>" ? MakeCall("or", {holds_for("min"), holds_for("max")})
                                          : holds_for(expr.name.front() == '>' ? "min" : "max");
  const ExprPtr all = summary.Compute({"count", {}, false, TypeId::kBigInt});
  const ExprPtr known = summary.Compute({"count", {other}, false, TypeId::kBigInt});
  const ExprPtr unknown =
      MakeCall("and", {MakeCall("<", {known, all}), MakeNull(TypeId::kBoolean)});
  const ExprPtr any =
      MakeCall("and", {MakeCall(">", {all, MakeConstant(int64_t{0}, TypeId::kBigInt)}),
                       MakeCall("or", {holds, unknown})});
  const ColumnId id = builder.AddSubquery(builder.Project(summary.Finish(), {any}, {}));
  return std::make_shared<const Expr>(
      Expr{.kind = Expr::Kind::kSubquery, .type = TypeId::kBoolean, .id = id, .name = "scalar"});
}

}  // namespace colonnade::analysis
