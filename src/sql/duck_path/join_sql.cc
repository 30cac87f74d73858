#include "sql/duck_path/join_sql.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "expr/functions.h"
#include "sql/plan/plan_walk.h"

namespace colonnade {
namespace {

using JoinKind = JoinStep::Kind;

// Each costs a join of its own.
constexpr size_t kMaxAlternatives = 32;

class JoinWriter {
 public:
  JoinWriter(const Plan& plan, ExprTranslator& exprs)
      : plan_(plan),
        step_(std::get<JoinStep>(plan.step)),
        terms_(Conjuncts(step_.condition)),
        exprs_(exprs) {}

  std::string Write(const std::string& left, const std::string& right,
                    std::span<const ExprPtr> above, bool has_few_pairs) const {
    const std::vector<ExprPtr> alternatives =
        has_few_pairs || LinkedAbove(above) ? std::vector<ExprPtr>() : Alternatives();
    if (!alternatives.empty()) return ThroughPairs(left, right, alternatives);
    // With no SELECT round it, since DuckDB never reorders joins across a projection.
    constexpr std::array kKinds = {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"};
    return fmt::format("({} {} JOIN {} ON {})", left, kKinds[static_cast<size_t>(step_.kind)],
                       right, ConditionSql());
  }

 private:
  bool Reads(const ExprPtr& expr, size_t side) const {
    return !ColumnsOf(*expr).empty() && CanCompute(*expr, *plan_.inputs[side]);
  }

  bool ComparesSides(const ExprPtr& term) const {
    constexpr std::array kComparisons = {"=", "<=>", "<>", "<", "<=", ">", ">="};
    const auto is = [&](const char* name) { return term->IsCall(name); };
    return std::ranges::any_of(kComparisons, is) &&
           ((Reads(term->args[0], 0) && Reads(term->args[1], 1)) ||
            (Reads(term->args[0], 1) && Reads(term->args[1], 0)));
  }

  bool IsKey(const ExprPtr& term) const { return term->IsCall("=") && ComparesSides(term); }

  bool HasKey(const ExprPtr& condition) const {
    return std::ranges::any_of(Conjuncts(condition), [this](auto& term) { return IsKey(term); });
  }

  // If so, DuckDB can join both sides by way of a third, and test this condition afterwards.
  bool LinkedAbove(std::span<const ExprPtr> above) const {
    const auto linked = [&](size_t side) {
      return std::ranges::any_of(above, [&](const ExprPtr& term) {
        return term->IsCall("=") && (Reads(term->args[0], side) || Reads(term->args[1], side));
      });
    };
    return step_.kind == JoinKind::kInner && linked(0) && linked(1);
  }

  // Conditions that each have a key, and together match the same pairs as the join's. None if there
  // are no such, or if DuckDB needs no help.
  std::vector<ExprPtr> Alternatives() const {
    if (!step_.condition || !CanRepeat()) return {};
    if (HasKey(step_.condition)) {
      const auto hashes = [this](const ExprPtr& term) {
        return Reads(term, 0) || Reads(term, 1) || ComparesSides(term);
      };
      if (step_.kind == JoinKind::kInner || std::ranges::all_of(terms_, hashes)) return {};
      return {step_.condition};
    }
    for (size_t i = 0; i < terms_.size(); ++i) {
      std::vector<ExprPtr> branches = Disjuncts(terms_[i]);
      const auto has_key = [this](const ExprPtr& branch) { return HasKey(branch); };
      if (branches.size() > kMaxAlternatives || !std::ranges::all_of(branches, has_key)) continue;
      for (ExprPtr& branch : branches) {
        std::vector<ExprPtr> terms = terms_;
        terms[i] = branch;
        branch = MakeConjunction(std::move(terms));
      }
      return branches;
    }
    return {};
  }

  bool CanRepeat() const {
    const auto is_odd = [](const Expr& node) {
      return node.is_volatile || node.kind == Expr::Kind::kSubquery;
    };
    bool has_subquery = false;
    ForEachStep(plan_, [&](const Plan& step) {
      ForEachSubquery(step, [&](const Expr& /*subquery*/) { has_subquery = true; });
    });
    return !AnyNode(*step_.condition, is_odd) && !has_subquery && !IsCorrelated(plan_);
  }

  // Numbers each side's rows, finds the pairs of numbers by inner joins, and joins the rows to
  // them.
  std::string ThroughPairs(const std::string& left, const std::string& right,
                           std::span<const ExprPtr> alternatives) const {
    // These have no need of the right row, and so do not list every one that matches.
    const bool only_tests = step_.kind == JoinKind::kSemi || step_.kind == JoinKind::kAnti;
    std::vector<std::string> pairs;
    for (const ExprPtr& condition : alternatives) {
      const bool stops_early = only_tests && Conjuncts(condition).size() == 1;
      pairs.push_back(fmt::format("SELECT left_row{} FROM left_rows {} JOIN right_rows ON {}",
                                  only_tests ? "" : ", right_row", stops_early ? "SEMI" : "INNER",
                                  exprs_.Sql(condition)));
    }
    constexpr std::array kToPairs = {"INNER", "LEFT", "INNER", "LEFT", "SEMI", "ANTI"};
    constexpr std::array kToRight = {"INNER", "LEFT", "RIGHT", "FULL"};
    const auto kind = static_cast<size_t>(step_.kind);
    return fmt::format(
        "(WITH left_rows AS MATERIALIZED (SELECT *, row_number() OVER () AS left_row FROM {}), "
        "right_rows AS MATERIALIZED (SELECT *, row_number() OVER () AS right_row FROM {}) "
        "SELECT * EXCLUDE (left_row{}) FROM left_rows {} JOIN ({}) USING (left_row){})",
        left, right, only_tests ? "" : ", right_row", kToPairs[kind], fmt::join(pairs, " UNION "),
        only_tests ? "" : fmt::format(" {} JOIN right_rows USING (right_row)", kToRight[kind]));
  }

  // Except in an inner join, DuckDB compares every pair of rows if a term reads only one side. So
  // such a term is made to blank that side's key instead.
  std::string ConditionSql() const {
    if (!step_.condition) return "TRUE";
    const auto equality = std::ranges::find_if(terms_, [this](auto& term) { return IsKey(term); });
    if (step_.kind == JoinKind::kInner || equality == terms_.end()) {
      return exprs_.Sql(step_.condition);
    }
    std::vector<ExprPtr> operands = (*equality)->args;
    if (!Reads(operands[0], 0)) std::swap(operands[0], operands[1]);
    std::vector<std::string> keys = exprs_.Sql(operands);
    std::string others;
    for (const ExprPtr& term : terms_) {
      if (&term == &*equality) continue;
      if (Reads(term, 0) || Reads(term, 1)) {
        std::string& key = keys[Reads(term, 0) ? 0 : 1];
        key = fmt::format("CASE WHEN {} THEN {} END", exprs_.Sql(term), key);
      } else {
        others += " AND " + exprs_.Sql(term);
      }
    }
    return fmt::format("({}) = ({}){}", keys[0], keys[1], others);
  }

  const Plan& plan_;
  const JoinStep& step_;
  const std::vector<ExprPtr> terms_;
  ExprTranslator& exprs_;
};

}  // namespace

std::string JoinSql(const Plan& plan, const std::string& left, const std::string& right,
                    std::span<const ExprPtr> above, bool has_few_pairs, ExprTranslator& exprs) {
  return JoinWriter(plan, exprs).Write(left, right, above, has_few_pairs);
}

}  // namespace colonnade
