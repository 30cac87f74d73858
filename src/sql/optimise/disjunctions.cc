#include "sql/optimise/disjunctions.h"

#include <algorithm>
#include <map>
#include <set>

#include "expr/functions.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

// Conditions that all hold.
using Branch = std::vector<ExprPtr>;

// nullptr, for true, if a branch has no condition.
ExprPtr AnyBranch(const std::vector<Branch>& branches) {
  if (std::ranges::any_of(branches, &Branch::empty)) return nullptr;
  std::vector<ExprPtr> terms;
  terms.reserve(branches.size());
  for (const Branch& branch : branches) terms.push_back(MakeConjunction(branch));
  return MakeCall("or", std::move(terms));
}

class Factorer {
 public:
  explicit Factorer(const Query& query) {
    ForEachStep(query, [this](const Plan& plan) {
      for (const PlanColumn& column : plan.columns) maker_.try_emplace(column.id, &plan);
    });
  }

  PlanPtr Factor(const PlanPtr& plan) const {
    PlanPtr below = MapInputs(plan, [this](const PlanPtr& input) { return Factor(input); });
    if (!IsAnyOf<FilterStep, JoinStep>(*plan)) return below;
    return MapExprs(below, [this](const ExprPtr& condition) {
      const Branch written = Conjuncts(condition);
      Branch terms;
      for (const ExprPtr& term : written) AppendFactors(terms, term);
      return terms == written ? condition : MakeConjunction(std::move(terms));
    });
  }

 private:
  // The steps that make the columns which `expr` reads.
  std::set<const Plan*> MakersOf(const Expr& expr) const {
    std::set<const Plan*> makers;
    for (const ColumnId column : ColumnsOf(expr)) makers.insert(maker_.at(column));
    return makers;
  }

  void AppendFactors(Branch& terms, const ExprPtr& term) const {
    const auto cannot_repeat = [](const Expr& node) {
      return node.is_volatile || node.kind == Expr::Kind::kSubquery;
    };
    if (!term->IsCall("or") || MakersOf(*term).size() < 2 || AnyNode(*term, cannot_repeat)) {
      terms.push_back(term);
      return;
    }
    std::vector<Branch> branches;
    for (const ExprPtr& branch : Disjuncts(term)) branches.push_back(Conjuncts(branch));
    for (const ExprPtr& candidate : Branch(branches.front())) {
      const auto same = [&](const ExprPtr& other) { return SameExpr(*candidate, *other); };
      const auto has = [&](const Branch& branch) { return std::ranges::any_of(branch, same); };
      if (!std::ranges::all_of(branches, has)) continue;
      terms.push_back(candidate);
      for (Branch& branch : branches) std::erase_if(branch, same);
    }
    const ExprPtr rest = AnyBranch(branches);
    if (!rest) return;
    terms.push_back(rest);
    if (MakersOf(*rest).size() < 2) return;
    std::set<const Plan*> done;
    for (const ColumnId column : ColumnsOf(*rest)) {
      const Plan* maker = maker_.at(column);
      if (!done.insert(maker).second) continue;
      std::vector<Branch> own = branches;
      const auto foreign = [&](const ExprPtr& part) { return MakersOf(*part) != std::set{maker}; };
      for (Branch& branch : own) std::erase_if(branch, foreign);
      if (ExprPtr implied = AnyBranch(own)) terms.push_back(std::move(implied));
    }
  }

  std::map<ColumnId, const Plan*> maker_;
};

}  // namespace

Query FactorDisjunctions(const Query& query) {
  const Factorer factorer(query);
  Query result{factorer.Factor(query.root)};
  for (const PlanPtr& subquery : query.subqueries) {
    result.subqueries.push_back(factorer.Factor(subquery));
  }
  return result;
}

}  // namespace colonnade
