#include "sql/optimise/same_rows.h"

#include <algorithm>

#include "sql/plan/inputs.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// The step's expressions, with columns named by position.
std::vector<ExprPtr> PositionalExprs(const Plan& plan) {
  const Plan& read = plan.inputs.empty() ? plan : *plan.inputs.front();
  std::vector<ExprPtr> exprs;
  PlanStep step = plan.step;
  ForEachExpr(step, [&](const ExprPtr& expr) { exprs.push_back(ByPosition(expr, read.columns)); });
  return exprs;
}

// Apart from their expressions.
bool AreSameStep(const Plan& a, const Plan& b) {
  if (a.step.index() != b.step.index() || a.columns.size() != b.columns.size()) return false;
  if (const auto* scan = std::get_if<ScanStep>(&a.step)) {
    const auto& other = std::get<ScanStep>(b.step);
    return scan->table == other.table && scan->cell_versions == other.cell_versions &&
           scan->as_of == other.as_of;
  }
  if (const auto* grouping = std::get_if<AggregateStep>(&a.step)) {
    const auto form = [](const Aggregate& aggregate) {
      return std::tuple(aggregate.name, aggregate.distinct, aggregate.args.size());
    };
    return std::ranges::equal(grouping->aggregates, std::get<AggregateStep>(b.step).aggregates, {},
                              form, form);
  }
  return IsAnyOf<FilterStep, ProjectStep>(a);
}

}  // namespace

bool YieldSameRows(const Plan& a, const Plan& b) {
  const auto same = [](const ExprPtr& x, const ExprPtr& y) {
    return SameExpr(*x, *y) && !AnyNode(*x, &Expr::is_volatile);
  };
  return AreSameStep(a, b) && std::ranges::equal(PositionalExprs(a), PositionalExprs(b), same) &&
         (a.inputs.empty() || YieldSameRows(*a.inputs.front(), *b.inputs.front()));
}

}  // namespace colonnade
