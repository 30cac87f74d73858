#include "sql/plan/plan_walk.h"

#include <algorithm>
#include <set>
#include <utility>

#include "expr/functions.h"

namespace colonnade {

void ForEachStep(const Plan& root, const std::function<void(const Plan&)>& visit) {
  for (const PlanPtr& input : root.inputs) ForEachStep(*input, visit);
  visit(root);
}

void ForEachStep(const Query& query, const std::function<void(const Plan&)>& visit) {
  ForEachStep(*query.root, visit);
  for (const PlanPtr& subquery : query.subqueries) ForEachStep(*subquery, visit);
}

void ForEachNode(const Plan& plan, const std::function<void(const Expr&)>& visit) {
  auto step = plan.step;
  ForEachExpr(step, [&](ExprPtr& expr) {
    AnyNode(*expr, [&](const Expr& node) {
      visit(node);
      return false;
    });
  });
}

void ForEachSubquery(const Plan& plan, const std::function<void(const Expr&)>& visit) {
  ForEachNode(plan, [&](const Expr& node) {
    if (node.kind == Expr::Kind::kSubquery) visit(node);
  });
}

std::map<ColumnId, size_t> SubqueryUses(const Query& query) {
  std::map<ColumnId, size_t> uses;
  ForEachStep(query, [&](const Plan& plan) {
    ForEachSubquery(plan, [&](const Expr& subquery) { ++uses[subquery.id]; });
  });
  return uses;
}

std::set<ColumnId> ColumnsNamed(const Plan& root) {
  std::set<ColumnId> named;
  const auto add_all = [&](const Plan& plan) {
    for (const PlanColumn& column : plan.columns) named.insert(column.id);
  };
  add_all(root);
  ForEachStep(root, [&](const Plan& plan) {
    for (const PlanPtr& input : plan.inputs) {
      if (IsAnyOf<SetStep>(plan)) add_all(*input);
    }
    if (const auto* sort = std::get_if<SortStep>(&plan.step)) {
      for (const SortStep::Key& key : sort->keys) named.insert(key.column);
    }
    ForEachNode(plan, [&](const Expr& node) {
      if (node.kind == Expr::Kind::kColumn) named.insert(node.id);
    });
  });
  return named;
}

std::set<ColumnId> ColumnsNamed(const Query& query) {
  std::set<ColumnId> named = ColumnsNamed(*query.root);
  for (const PlanPtr& subquery : query.subqueries) named.merge(ColumnsNamed(*subquery));
  return named;
}

bool HasColumn(const Plan& plan, ColumnId id) {
  return std::ranges::find(plan.columns, id, &PlanColumn::id) != plan.columns.end();
}

bool CanCompute(const Expr& expr, const Plan& plan) {
  return !AnyNode(expr, [&](const Expr& node) {
    return node.is_volatile || node.kind == Expr::Kind::kSubquery ||
           (node.kind == Expr::Kind::kColumn && !HasColumn(plan, node.id));
  });
}

std::vector<ExprPtr> Disjuncts(const ExprPtr& predicate) {
  if (!predicate->IsCall("or")) return {predicate};
  std::vector<ExprPtr> branches;
  for (const ExprPtr& term : predicate->args) {
    std::ranges::move(Disjuncts(term), std::back_inserter(branches));
  }
  return branches;
}

bool IsCorrelated(const Plan& root) {
  std::set<ColumnId> own;
  bool correlated = false;
  ForEachStep(root, [&](const Plan& plan) {
    for (const PlanColumn& column : plan.columns) own.insert(column.id);
    ForEachNode(plan, [&](const Expr& node) {
      correlated |= node.kind == Expr::Kind::kColumn && !own.contains(node.id);
    });
  });
  return correlated;
}

PlanPtr RowsPassing(PlanPtr input, std::vector<ExprPtr> terms) {
  if (terms.empty()) return input;
  std::vector<PlanColumn> columns = input->columns;
  return std::make_shared<const Plan>(
      Plan{FilterStep{MakeConjunction(std::move(terms))}, {std::move(input)}, std::move(columns)});
}

PlanPtr WithInputs(const PlanPtr& plan, std::vector<PlanPtr> inputs) {
  if (inputs == plan->inputs) return plan;
  return std::make_shared<const Plan>(Plan{plan->step, std::move(inputs), plan->columns});
}

PlanPtr MapInputs(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& map) {
  std::vector<PlanPtr> inputs = plan->inputs;
  std::ranges::transform(inputs, inputs.begin(), map);
  return WithInputs(plan, std::move(inputs));
}

PlanPtr MapExprs(const PlanPtr& plan, const std::function<ExprPtr(const ExprPtr&)>& map) {
  auto step = plan->step;
  bool changed = false;
  ForEachExpr(step, [&](ExprPtr& expr) {
    ExprPtr mapped = map(expr);
    changed |= mapped != expr;
    expr = std::move(mapped);
  });
  if (!changed) return plan;
  return std::make_shared<const Plan>(Plan{std::move(step), plan->inputs, plan->columns});
}

}  // namespace colonnade
