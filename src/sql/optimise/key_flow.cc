#include "sql/optimise/key_flow.h"

#include <algorithm>
#include <map>
#include <set>

#include "sql/plan/inputs.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

using Kind = JoinStep::Kind;

// What a cast, or an integer's step by a constant, is of. nullptr for any other expression.
const Expr* OperandOfKey(const Expr& node) {
  if (node.IsCall("cast") && node.args.size() == 1) return node.args.front().get();
  const bool steps = (node.IsCall("+") || node.IsCall("-")) && node.args.size() == 2 &&
                     node.type.is_integer() && node.args[1]->kind == Expr::Kind::kConstant;
  return steps ? node.args.front().get() : nullptr;
}

// The column of a key, or nullptr if `expr` cannot be one. The key of NULL is NULL, so the rows
// that an outer join pads add no keys. Equal doubles can differ in their bits.
const Expr* ColumnOfKey(const Expr& expr) {
  if (expr.type.physical() == Physical::kDouble) return nullptr;
  const Expr* node = &expr;
  while (const Expr* operand = OperandOfKey(*node)) node = operand;
  const bool is_key =
      node->kind == Expr::Kind::kColumn && node->type.physical() != Physical::kDouble;
  return is_key ? node : nullptr;
}

bool Yields(const Plan& plan, const ExprPtr& key) {
  const Expr* column = ColumnOfKey(*key);
  return column != nullptr && HasColumn(plan, column->id);
}

// Each equality among the terms of `condition`, both ways round.
std::vector<std::pair<ExprPtr, ExprPtr>> Equalities(const ExprPtr& condition) {
  std::vector<std::pair<ExprPtr, ExprPtr>> pairs;
  for (const ExprPtr& term : Conjuncts(condition)) {
    if (!term->IsCall("=")) continue;
    pairs.emplace_back(term->args[0], term->args[1]);
    pairs.emplace_back(term->args[1], term->args[0]);
  }
  return pairs;
}

// Follows a key of a step's rows down to the leaves.
class Tracer {
 public:
  enum class Goal : uint8_t {
    kSupply,  // Leaves that have every value of the key.
    kDemand,  // Leaves that need no row for a value that is not wanted.
  };

  static std::vector<LeafKey> Trace(Goal goal, const Plan& plan, const ExprPtr& key) {
    Tracer tracer(goal);
    tracer.Follow(plan, key);
    return std::move(tracer.found_);
  }

 private:
  explicit Tracer(Goal goal) : goal_(goal) {}

  void Follow(const Plan& plan, const ExprPtr& key) {
    if (!Yields(plan, key) || !seen_.emplace(&plan, ColumnOfKey(*key)->id).second) return;
    if (plan.inputs.empty()) {
      found_.push_back({&plan, ByPosition(key, plan.columns)});
    } else if (const auto* join = std::get_if<JoinStep>(&plan.step)) {
      FollowJoin(plan, *join, key);
    } else if (const auto* project = std::get_if<ProjectStep>(&plan.step)) {
      FollowMeaning(plan, project->exprs, key);
    } else if (const auto* grouping = std::get_if<AggregateStep>(&plan.step)) {
      FollowMeaning(plan, grouping->keys, key);
    } else if (IsAnyOf<FilterStep, SortStep>(plan) ||
               (goal_ == Goal::kSupply && IsAnyOf<LimitStep, WindowStep, UnnestStep>(plan))) {
      Follow(*plan.inputs.front(), key);
    }
  }

  void FollowMeaning(const Plan& plan, const std::vector<ExprPtr>& meanings, const ExprPtr& key) {
    const size_t position = PositionOf(ColumnOfKey(*key)->id, plan.columns);
    if (position >= meanings.size()) return;
    Follow(*plan.inputs.front(), Rewrite(key, [&](const ExprPtr& node) {
      return node->kind == Expr::Kind::kColumn ? meanings[position] : nullptr;
    }));
  }

  void FollowJoin(const Plan& plan, const JoinStep& join, const ExprPtr& key) {
    const bool supply = goal_ == Goal::kSupply;
    const bool pads_left = join.kind == Kind::kRight || join.kind == Kind::kFull;
    const bool pads_right = join.kind == Kind::kLeft || join.kind == Kind::kFull;
    if (supply || !pads_left) Follow(*plan.inputs[0], key);
    if (supply || !pads_right) Follow(*plan.inputs[1], key);
    if (join.kind != Kind::kInner && join.kind != Kind::kSemi) return;
    for (const auto& [one, other] : Equalities(join.condition)) {
      if (!SameExpr(*one, *key)) continue;
      for (const PlanPtr& input : plan.inputs) Follow(*input, other);
    }
  }

  const Goal goal_;
  std::set<std::pair<const Plan*, ColumnId>> seen_;
  std::vector<LeafKey> found_;
};

class FlowFinder {
 public:
  explicit FlowFinder(const Query& query) : query_(query), uses_(SubqueryUses(query)) {
    Visit(*query.root);
  }

  std::vector<KeyFlow> flows() && { return std::move(flows_); }

 private:
  void Connect(const Plan& from, const ExprPtr& from_key, const Plan& to, const ExprPtr& to_key) {
    if (!Yields(from, from_key) || !Yields(to, to_key)) return;
    const std::vector<LeafKey> targets = Tracer::Trace(Tracer::Goal::kDemand, to, to_key);
    for (const LeafKey& source : Tracer::Trace(Tracer::Goal::kSupply, from, from_key)) {
      for (const LeafKey& target : targets) flows_.push_back({source, target});
    }
  }

  // What every row that the step yields has met.
  static ExprPtr ConditionOf(const Plan& plan) {
    if (const auto* filter = std::get_if<FilterStep>(&plan.step)) return filter->predicate;
    const auto* join = std::get_if<JoinStep>(&plan.step);
    return join != nullptr && join->kind == Kind::kInner ? join->condition : nullptr;
  }

  void Visit(const Plan& plan) {
    if (const auto* join = std::get_if<JoinStep>(&plan.step)) VisitJoin(plan, *join);
    const ExprPtr condition = ConditionOf(plan);
    for (const PlanPtr& input : plan.inputs) {
      for (const auto& [outer_key, own_key] : Equalities(condition)) {
        for (const Plan* outer : outers_) Connect(*outer, outer_key, *input, own_key);
      }
      for (const ExprPtr& term : Conjuncts(condition)) {
        if (term->kind == Expr::Kind::kSubquery) VisitRequiredSubquery(*term, *input);
      }
      Visit(*input);
    }
    for (const PlanPtr& input : plan.inputs) outers_.push_back(input.get());
    ForEachSubquery(plan, [this](const Expr& subquery) {
      // One that is used twice may be asked about other rows the second time.
      if (uses_[subquery.id] == 1) Visit(*query_.subqueries[subquery.id]);
    });
    outers_.resize(outers_.size() - plan.inputs.size());
  }

  void VisitJoin(const Plan& plan, const JoinStep& join) {
    const Plan& left = *plan.inputs[0];
    const Plan& right = *plan.inputs[1];
    const bool keeps_left =
        join.kind == Kind::kLeft || join.kind == Kind::kFull || join.kind == Kind::kAnti;
    const bool keeps_right = join.kind == Kind::kRight || join.kind == Kind::kFull;
    for (const auto& [left_key, right_key] : Equalities(join.condition)) {
      if (!keeps_right) Connect(left, left_key, right, right_key);
      if (!keeps_left) Connect(right, right_key, left, left_key);
    }
  }

  // A row of `outer` is dropped unless the subquery is true for it.
  void VisitRequiredSubquery(const Expr& subquery, const Plan& outer) {
    if (subquery.name == "scalar" || uses_[subquery.id] != 1) return;
    const Plan* plan = query_.subqueries[subquery.id].get();
    for (size_t i = 0; i < subquery.args.size(); ++i) {
      const ExprPtr selected = MakeColumn(plan->columns[i].id, plan->columns[i].type);
      Connect(*plan, selected, outer, subquery.args[i]);
      Connect(outer, subquery.args[i], *plan, selected);
    }
    // These yield no row unless their input has one.
    for (; IsAnyOf<ProjectStep, FilterStep, SortStep, LimitStep>(*plan);
         plan = plan->inputs.front().get()) {
      for (const auto& [own_key, outer_key] : Equalities(ConditionOf(*plan))) {
        Connect(*plan->inputs.front(), own_key, outer, outer_key);
      }
    }
  }

  const Query& query_;
  std::map<ColumnId, size_t> uses_;  // By subquery.
  std::vector<const Plan*> outers_;  // The rows that the current subquery is asked about.
  std::vector<KeyFlow> flows_;
};

}  // namespace

std::vector<KeyFlow> FindKeyFlows(const Query& query) { return FlowFinder(query).flows(); }

}  // namespace colonnade
