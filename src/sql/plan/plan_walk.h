#pragma once

#include <functional>
#include <variant>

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

// These return `plan` itself if nothing changes, so that a scan keeps its address.
PlanPtr MapInputs(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& map);
PlanPtr MapExprs(const PlanPtr& plan, const std::function<ExprPtr(const ExprPtr&)>& map);

}  // namespace colonnade
