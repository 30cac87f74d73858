#include "sql/plan/push_down.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "expr/functions.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// Conditions that all hold.
using Terms = std::vector<ExprPtr>;

// Passing a projection copies its expressions into the condition, so that it can double each time.
constexpr size_t kMaxAddedNodes = 1000;

// Removes and returns the terms that `input` can test.
Terms TakeTestable(Terms& terms, const Plan& input) {
  Terms taken;
  Terms left;
  for (ExprPtr& term : terms) (CanCompute(*term, input) ? taken : left).push_back(std::move(term));
  terms = std::move(left);
  return taken;
}

void Append(Terms& terms, const Terms& more) {
  terms.insert(terms.end(), more.begin(), more.end());
}

// Restates `term`, given the expressions that the first columns of `plan` stand for. Those that are
// nullptr stay.
ExprPtr Substitute(const ExprPtr& term, const Plan& plan, const std::vector<ExprPtr>& meanings) {
  return Rewrite(term, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::kColumn) return nullptr;
    const auto position = static_cast<size_t>(
        std::ranges::find(plan.columns, node->id, &PlanColumn::id) - plan.columns.begin());
    return position < meanings.size() ? meanings[position] : nullptr;
  });
}

size_t CountNodes(const Expr& expr, size_t enough) {
  size_t nodes = 0;
  AnyNode(expr, [&](const Expr&) { return ++nodes >= enough; });
  return nodes;
}

// Returns the rows of `plan` that pass `terms`, for each of which CanCompute holds.
PlanPtr Push(const PlanPtr& plan, Terms terms);

// For a step whose first columns are `meanings`, computed from its one input.
PlanPtr PushThroughExprs(const PlanPtr& plan, const std::vector<ExprPtr>& meanings, Terms terms) {
  Terms above;
  Terms below;
  for (ExprPtr& term : terms) {
    ExprPtr restated = Substitute(term, *plan, meanings);
    const size_t too_many = CountNodes(*term, SIZE_MAX) + kMaxAddedNodes;
    if (CountNodes(*restated, too_many) < too_many &&
        CanCompute(*restated, *plan->inputs.front())) {
      Append(below, Conjuncts(restated));
    } else {
      above.push_back(std::move(term));
    }
  }
  return RowsPassing(WithInputs(plan, {Push(plan->inputs.front(), std::move(below))}),
                     std::move(above));
}

// Leaves the terms above a step of one input.
PlanPtr PushNothing(const PlanPtr& plan, Terms terms) {
  return RowsPassing(WithInputs(plan, {Push(plan->inputs.front(), {})}), std::move(terms));
}

// 0.0 and -0.0 share a group, though a condition can tell them apart.
bool IsDouble(const ExprPtr& key) { return key->type.physical() == Physical::kDouble; }

PlanPtr PushInto(const PlanPtr& plan, ScanStep scan, Terms terms) {
  if (terms.empty()) return plan;
  Append(terms, Conjuncts(scan.filter));
  scan.filter = MakeConjunction(std::move(terms));
  return std::make_shared<const Plan>(Plan{std::move(scan), {}, plan->columns});
}

PlanPtr PushInto(const PlanPtr& plan, const ValuesStep&, Terms terms) {
  return RowsPassing(plan, std::move(terms));
}

PlanPtr PushInto(const PlanPtr& plan, const FilterStep& filter, const Terms& terms) {
  Terms staying = Conjuncts(filter.predicate);
  Terms moving = TakeTestable(staying, *plan->inputs.front());
  Append(moving, terms);
  return RowsPassing(Push(plan->inputs.front(), std::move(moving)), std::move(staying));
}

PlanPtr PushInto(const PlanPtr& plan, const ProjectStep& project, Terms terms) {
  return PushThroughExprs(plan, project.exprs, std::move(terms));
}

PlanPtr PushInto(const PlanPtr& plan, const AggregateStep& aggregate, Terms terms) {
  // Without keys there is a row even for an empty input.
  if (aggregate.keys.empty() || std::ranges::any_of(aggregate.keys, IsDouble)) {
    return PushNothing(plan, std::move(terms));
  }
  return PushThroughExprs(plan, aggregate.keys, std::move(terms));
}

// Only a key that every set has can be tested early.
PlanPtr PushInto(const PlanPtr& plan, const GroupingSetsStep& step, Terms terms) {
  uint64_t left_out = 0;
  for (const uint64_t set : step.sets) left_out |= set;
  std::vector<ExprPtr> keys = step.grouping.keys;
  for (size_t i = 0; i < keys.size(); ++i) {
    if ((left_out & step.BitOf(i)) != 0 || IsDouble(keys[i])) keys[i] = nullptr;
  }
  if (std::ranges::all_of(keys, std::logical_not())) return PushNothing(plan, std::move(terms));
  return PushThroughExprs(plan, keys, std::move(terms));
}

// A condition may pass if it keeps or drops whole partitions of every window.
PlanPtr PushInto(const PlanPtr& plan, const WindowStep& step, Terms terms) {
  Plan shared;
  for (const PlanColumn& column : plan->inputs.front()->columns) {
    const auto is_column = [&](const ExprPtr& key) {
      return key->kind == Expr::Kind::kColumn && key->id == column.id && !IsDouble(key);
    };
    const auto partitions = [&](const WindowStep::Call& call) {
      return std::ranges::any_of(call.window.partition, is_column);
    };
    if (std::ranges::all_of(step.calls, partitions)) shared.columns.push_back(column);
  }
  Terms below = TakeTestable(terms, shared);
  return RowsPassing(WithInputs(plan, {Push(plan->inputs.front(), std::move(below))}),
                     std::move(terms));
}

PlanPtr PushInto(const PlanPtr& plan, const UnnestStep&, Terms terms) {
  Terms below = TakeTestable(terms, *plan->inputs.front());
  return RowsPassing(WithInputs(plan, {Push(plan->inputs.front(), std::move(below))}),
                     std::move(terms));
}

PlanPtr PushInto(const PlanPtr& plan, const JoinStep& join, Terms terms) {
  using Kind = JoinStep::Kind;
  const PlanPtr& left = plan->inputs[0];
  const PlanPtr& right = plan->inputs[1];
  Terms on = Conjuncts(join.condition);
  Terms to_left;
  Terms to_right;
  // A condition after the join may move to a side that is never padded with NULLs.
  if (join.kind != Kind::kRight && join.kind != Kind::kFull) to_left = TakeTestable(terms, *left);
  if (join.kind == Kind::kRight) to_right = TakeTestable(terms, *right);
  if (join.kind == Kind::kInner) Append(on, std::exchange(terms, {}));
  // The join's own condition may move to a side whose unmatched rows are dropped.
  if (join.kind == Kind::kInner || join.kind == Kind::kRight || join.kind == Kind::kSemi) {
    Append(to_left, TakeTestable(on, *left));
  }
  if (join.kind != Kind::kRight && join.kind != Kind::kFull) {
    Append(to_right, TakeTestable(on, *right));
  }
  if (on.empty() && join.kind != Kind::kInner) {
    on.push_back(MakeConstant(int64_t{1}, TypeId::kBoolean));
  }
  auto joined = std::make_shared<const Plan>(
      Plan{JoinStep{join.kind, MakeConjunction(std::move(on))},
           {Push(left, std::move(to_left)), Push(right, std::move(to_right))},
           plan->columns});
  return RowsPassing(std::move(joined), std::move(terms));
}

PlanPtr PushInto(const PlanPtr& plan, const SortStep&, Terms terms) {
  return WithInputs(plan, {Push(plan->inputs.front(), std::move(terms))});
}

PlanPtr PushInto(const PlanPtr& plan, const LimitStep&, Terms terms) {
  return PushNothing(plan, std::move(terms));
}

PlanPtr PushInto(const PlanPtr& plan, const SetStep&, const Terms& terms) {
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan->inputs) {
    std::vector<ExprPtr> meanings;
    for (const PlanColumn& column : input->columns) {
      meanings.push_back(MakeColumn(column.id, column.type));
    }
    Terms restated;
    for (const ExprPtr& term : terms) restated.push_back(Substitute(term, *plan, meanings));
    inputs.push_back(Push(input, std::move(restated)));
  }
  return WithInputs(plan, std::move(inputs));
}

PlanPtr Push(const PlanPtr& plan, Terms terms) {
  return std::visit([&](const auto& step) { return PushInto(plan, step, std::move(terms)); },
                    plan->step);
}

}  // namespace

Query PushDownFilters(const Query& query) {
  Query result{Push(query.root, {})};
  for (const PlanPtr& subquery : query.subqueries) result.subqueries.push_back(Push(subquery, {}));
  return result;
}

}  // namespace colonnade
