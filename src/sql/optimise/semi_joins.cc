#include "sql/optimise/semi_joins.h"

#include <algorithm>
#include <array>
#include <map>

#include "expr/functions.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// A condition that a hash join can test.
bool ComparesSides(const Expr& term, const Plan& left, const Plan& right) {
  constexpr std::array<std::string_view, 6> kComparisons = {"=", "<>", "<", "<=", ">", ">="};
  if (term.kind != Expr::Kind::kCall || std::ranges::count(kComparisons, term.name) == 0)
    return false;
  const Expr& a = *term.args[0];
  const Expr& b = *term.args[1];
  return !CanCompute(term, left) && ((CanCompute(a, left) && CanCompute(b, right)) ||
                                     (CanCompute(a, right) && CanCompute(b, left)));
}

class ExistenceJoiner {
 public:
  explicit ExistenceJoiner(Query query) : query_(std::move(query)), uses_(SubqueryUses(query_)) {}

  Query Run() && {
    query_.root = Visit(query_.root);
    return std::move(query_);
  }

 private:
  PlanPtr Visit(const PlanPtr& written) {
    PlanPtr plan = MapInputs(written, [this](const PlanPtr& input) { return Visit(input); });
    const auto* filter = std::get_if<FilterStep>(&plan->step);
    if (filter == nullptr) return plan;
    PlanPtr rows = plan->inputs.front();
    std::vector<ExprPtr> others;
    for (const ExprPtr& term : Conjuncts(filter->predicate)) {
      if (PlanPtr joined = AsJoin(*term, rows)) {
        rows = std::move(joined);
      } else {
        others.push_back(term);
      }
    }
    return rows == plan->inputs.front() ? plan : RowsPassing(std::move(rows), std::move(others));
  }

  // The rows of `outer` that pass `term`, or nullptr if that is no such test.
  PlanPtr AsJoin(const Expr& term, const PlanPtr& outer) {
    const Expr& test = term.IsCall("not") ? *term.args.front() : term;
    if (test.kind != Expr::Kind::kSubquery || test.name != "exists" || uses_[test.id] != 1)
      return nullptr;
    const Plan* top = query_.subqueries[test.id].get();
    bool has_subquery = false;
    ForEachStep(*top, [&](const Plan& plan) {
      ForEachSubquery(plan, [&](const Expr& /*subquery*/) { has_subquery = true; });
    });
    while (IsAnyOf<ProjectStep>(*top)) top = top->inputs.front().get();
    const auto* filter = std::get_if<FilterStep>(&top->step);
    if (has_subquery || filter == nullptr || IsCorrelated(*top->inputs.front())) return nullptr;
    const PlanPtr inner = top->inputs.front();
    std::vector<ExprPtr> own;
    std::vector<ExprPtr> across;
    for (const ExprPtr& part : Conjuncts(filter->predicate)) {
      (CanCompute(*part, *inner) ? own : across).push_back(part);
    }
    const auto joins = [&](const ExprPtr& part) { return ComparesSides(*part, *outer, *inner); };
    const auto equates = [](const ExprPtr& part) { return part->IsCall("="); };
    if (!std::ranges::all_of(across, joins) || std::ranges::none_of(across, equates))
      return nullptr;
    query_.subqueries[test.id] = std::make_shared<const Plan>(Plan{ValuesStep{}});
    const JoinStep::Kind kind = &test == &term ? JoinStep::Kind::kSemi : JoinStep::Kind::kAnti;
    return std::make_shared<const Plan>(Plan{JoinStep{kind, MakeConjunction(std::move(across))},
                                             {outer, RowsPassing(inner, std::move(own))},
                                             outer->columns});
  }

  Query query_;
  std::map<ColumnId, size_t> uses_;
};

}  // namespace

Query JoinExistenceTests(const Query& query) {
  return query.subqueries.empty() ? query : ExistenceJoiner(query).Run();
}

}  // namespace colonnade
