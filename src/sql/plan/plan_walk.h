#pragma once

#include <functional>
#include <map>
#include <set>
#include <variant>
#include <vector>

#include "sql/plan/plan.h"

namespace colonnade {

template <typename... Steps>
bool IsAnyOf(const Plan& plan) {
  return (std::holds_alternative<Steps>(plan.step) || ...);
}

// Each step comes after its inputs. A query's subqueries follow its root.
void ForEachStep(const Plan& root, const std::function<void(const Plan&)>& visit);
void ForEachStep(const Query& query, const std::function<void(const Plan&)>& visit);

// Every node of the expressions of this one step.
void ForEachNode(const Plan& plan, const std::function<void(const Expr&)>& visit);
void ForEachSubquery(const Plan& plan, const std::function<void(const Expr&)>& visit);

// How often each subquery is used, by its place.
std::map<ColumnId, size_t> SubqueryUses(const Query& query);

// Those that are results, or that any step reads other than by passing them on.
std::set<ColumnId> ColumnsNamed(const Plan& root);
std::set<ColumnId> ColumnsNamed(const Query& query);

bool HasColumn(const Plan& plan, ColumnId id);
// Whether `expr` can be computed from the rows of `plan` alone, to the same result each time.
bool CanCompute(const Expr& expr, const Plan& plan);
// Whether any of its steps reads a column of an outer query.
bool IsCorrelated(const Plan& root);

// The branches of nested ORs.
std::vector<ExprPtr> Disjuncts(const ExprPtr& predicate);

// The rows of `input` for which all of `terms` hold.
PlanPtr RowsPassing(PlanPtr input, std::vector<ExprPtr> terms);

// These return `plan` itself if nothing changes, so that a scan keeps its address.
PlanPtr WithInputs(const PlanPtr& plan, std::vector<PlanPtr> inputs);
PlanPtr MapInputs(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& map);
PlanPtr MapExprs(const PlanPtr& plan, const std::function<ExprPtr(const ExprPtr&)>& map);

}  // namespace colonnade
