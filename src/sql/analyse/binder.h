#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/analyse/analysis.h"
#include "sql/analyse/grouping.h"
#include "sql/analyse/windowing.h"

namespace colonnade::analysis {

// One column of a SELECT list, with `*` expanded.
struct Selected {
  std::string name;
  const ast::Expr* syntax = nullptr;
  ExprPtr value;  // Over the FROM clause, the aggregates and the windows, and not yet regrouped.
  std::string qualifier;  // As in AnalysedQuery.
};

// Turns the written expressions of one clause into typed ones.
class Binder {
 public:
  struct Clause {
    std::string_view name;  // For messages.
    // Where its aggregates and window functions go, if it may have any.
    Grouping* grouping = nullptr;
    Windowing* windowing = nullptr;
    // Among the arguments of a window function, the window that a bare LAG or LEAD uses.
    const Window* window = nullptr;
    // Selected columns that it may name, and whether they hide the scope's.
    std::span<const Selected> aliases;
    bool aliases_first = false;
    // Those that hide the scope's inside a window function.
    std::span<const Selected> window_aliases;
  };

  Binder(const Scope& scope, const Surroundings& around, Clause clause)
      : scope_(scope), around_(around), clause_(clause) {}

  ExprPtr Bind(const ast::Expr& expr);
  // Requires a BOOLEAN.
  ExprPtr BindCondition(const ast::Expr& expr);
  // Computes an expression that names no column and holds no subquery.
  ExprPtr BindConstant(const ast::Expr& expr);

  // Expands any `*`.
  std::vector<ExprPtr> BindArguments(std::span<const ast::Expr> args);

  // Restates `bound`, the result of binding `expr`, over the clause's groups, if it has any.
  // Throws if it uses a column that is neither a key nor inside an aggregate.
  ExprPtr Regroup(const ExprPtr& bound, const ast::Expr& expr) const;

 private:
  ExprPtr BindNode(const ast::Expr& expr);
  ExprPtr BindColumn(const ast::Expr& column);
  ExprPtr FindColumn(const ast::Expr& column) const;
  ExprPtr FindAlias(const ast::Expr& column) const;
  ExprPtr FindOuterColumn(const ast::Expr& column) const;
  ExprPtr FindField(const ast::Expr& path) const;
  ExprPtr BindCall(const ast::Expr& call);
  ExprPtr BindSimpleCase(const ast::Expr& expr);
  ExprPtr BindLikeList(const ast::Expr& expr);
  std::vector<ExprPtr> BindRow(const ast::Expr& expr);
  ExprPtr BindRowComparison(const ast::Expr& call);

  // bind_aggregates.cc
  ExprPtr BindAggregate(const ast::Expr& call);
  ExprPtr BindGroupingBits(const ast::Expr& call);
  ExprPtr BindWindowCall(const ast::Expr& call);
  Window BindWindow(const ast::Window& written);

  // bind_subqueries.cc
  ExprPtr BindSubquery(const ast::Expr& expr);
  ExprPtr BindAny(const ast::Expr& expr);
  // Requires so many columns, unless that is 0.
  PlanPtr AnalyseSubquery(const ast::Query& query, size_t columns);

  const Scope& scope_;
  const Surroundings& around_;
  Clause clause_;
};

// These look into no subquery. An aggregate with OVER is none.
bool HasAggregate(const ast::Expr& expr);
bool WindowHasAggregate(const ast::Window& window);
// The first mention of a column outside any aggregate, or nullptr.
const ast::Expr* FindMention(const ast::Expr& expr, std::string_view name);

}  // namespace colonnade::analysis
