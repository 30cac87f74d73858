// Calls that read several rows: aggregates and window functions.

#include <algorithm>
#include <utility>

#include "expr/aggregates.h"
#include "expr/windows.h"
#include "sql/analyse/binder.h"
#include "sql/parse/names.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

using Kind = ast::Expr::Kind;

bool IsAggregate(const ast::Expr& expr) {
  return expr.kind == Kind::kCall && !expr.over && IsAggregateFunction(expr.name);
}

// Those of `count(*)` are none.
std::span<const ast::Expr> ArgumentsOf(const ast::Expr& call) {
  const bool counts_rows = call.name == "count" && !call.distinct && call.args.size() == 1 &&
                           call.args.front().kind == Kind::kStar;
  return std::span(call.args).subspan(counts_rows ? 1 : 0);
}

CallOptions OptionsOf(const ast::Expr& call) {
  return {call.distinct, call.ignore_nulls, call.descending};
}

}  // namespace

const ast::Expr* FindMention(const ast::Expr& expr, std::string_view name) {
  if (expr.kind == Kind::kColumn && SameName(expr.name, name)) return &expr;
  if (IsAggregate(expr)) return nullptr;
  for (const ast::Expr& arg : expr.args) {
    if (const ast::Expr* mention = FindMention(arg, name)) return mention;
  }
  return nullptr;
}

bool HasAggregate(const ast::Expr& expr) {
  return IsAggregate(expr) || std::ranges::any_of(expr.args, HasAggregate) ||
         (expr.over && WindowHasAggregate(*expr.over));
}

bool WindowHasAggregate(const ast::Window& window) {
  return std::ranges::any_of(window.partition_by, HasAggregate) ||
         std::ranges::any_of(window.order_by, HasAggregate, &ast::OrderKey::expr);
}

ExprPtr Binder::BindAggregate(const ast::Expr& call) {
  if (clause_.grouping == nullptr) {
    // As in `HAVING EXISTS (SELECT ... WHERE x = min(t.y))`, where it belongs to the outer query.
    Binder* outer = around_.outer;
    const auto is_outer = [&](const ast::Expr& arg) {
      return arg.kind == Kind::kColumn && !scope_.Find(arg.qualifiers, arg.name, arg.offset);
    };
    if (outer != nullptr && outer->clause_.grouping != nullptr &&
        std::ranges::any_of(call.args, is_outer)) {
      return outer->BindAggregate(call);
    }
    Fail(ErrorCode::kInvalid, "The aggregate {} cannot be used in {}{}", call.name, clause_.name,
         clause_.name == "WHERE" ? ". Use HAVING" : "");
  }
  if (call.name == "grouping") return BindGroupingBits(call);
  Binder inside(scope_, around_, {.name = "another aggregate"});
  return MakeAggregateCall(
      call.name, inside.BindArguments(ArgumentsOf(call)), OptionsOf(call),
      [&](Aggregate aggregate) { return clause_.grouping->Compute(std::move(aggregate)); });
}

ExprPtr Binder::BindGroupingBits(const ast::Expr& call) {
  if (call.args.empty()) Fail(ErrorCode::kInvalid, "`grouping` takes keys of GROUP BY");
  Binder inside(scope_, around_, {.name = "grouping", .aliases = clause_.aliases});
  std::vector<size_t> bits;
  for (const ast::Expr& key : call.args) {
    const std::optional<size_t> bit = clause_.grouping->FindBit(inside.Bind(key));
    if (!bit)
      FailAt(key.offset, ErrorCode::kInvalid, "This is not a key of GROUP BY, as `grouping` needs");
    bits.push_back(*bit);
  }
  return MakeGroupingBits(clause_.grouping->SetId(), bits);
}

ExprPtr Binder::BindWindowCall(const ast::Expr& call) {
  if (!IsWindowFunction(call.name) && !IsAggregateFunction(call.name)) {
    Fail(ErrorCode::kInvalid, "`{}` is no aggregate or window function, so it takes no OVER",
         call.name);
  }
  if (clause_.windowing == nullptr) {
    Fail(ErrorCode::kInvalid, "The window function {} cannot be used in {}{}", call.name,
         clause_.name, clause_.name == "WHERE" || clause_.name == "HAVING" ? ". Use QUALIFY" : "");
  }
  const bool inherits = clause_.window != nullptr && (call.name == "lag" || call.name == "lead");
  if (!call.over && !inherits) Fail(ErrorCode::kInvalid, "`{}` needs OVER after it", call.name);

  Binder inside = *this;
  inside.clause_.aliases_first = !clause_.window_aliases.empty();
  if (inside.clause_.aliases_first) inside.clause_.aliases = clause_.window_aliases;
  inside.clause_.window = nullptr;
  const Window window = call.over ? inside.BindWindow(*call.over) : *clause_.window;
  inside.clause_.window = &window;
  std::vector<ExprPtr> args = inside.BindArguments(ArgumentsOf(call));
  for (ExprPtr& arg : args) arg = Regroup(arg, call);
  return MakeWindowCall(call.name, std::move(args), OptionsOf(call), [&](Aggregate function) {
    return clause_.windowing->Compute({std::move(function), window});
  });
}

Window Binder::BindWindow(const ast::Window& written) {
  const ast::Window resolved = clause_.windowing->Resolve(written);
  // Named windows could otherwise use each other without end.
  Binder keys = *this;
  if (!written.base.text.empty())
    keys.clause_ = {.name = "a named window",
                    .grouping = clause_.grouping,
                    .aliases = clause_.aliases,
                    .aliases_first = clause_.aliases_first};
  // A constant key neither splits nor orders.
  Window window;
  for (const ast::Expr& key : resolved.partition_by) {
    ExprPtr value = Regroup(keys.Bind(key), key);
    if (value->kind != Expr::Kind::kConstant) window.partition.push_back(std::move(value));
  }
  for (const ast::OrderKey& key : resolved.order_by) {
    ExprPtr value = Regroup(keys.Bind(key.expr), key.expr);
    if (value->kind == Expr::Kind::kConstant) continue;
    window.order.push_back({std::move(value), key.descending, key.nulls_first});
  }
  if (resolved.frame) SetFrame(window, *resolved.frame);
  return window;
}

}  // namespace colonnade::analysis
