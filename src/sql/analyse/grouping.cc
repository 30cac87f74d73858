#include "sql/analyse/grouping.h"

#include <algorithm>
#include <utility>

namespace colonnade::analysis {
namespace {

bool Same(const ExprPtr& a, const ExprPtr& b) { return SameExpr(*a, *b); }

}  // namespace

Grouping::Grouping(PlanBuilder& builder, PlanPtr input, const std::vector<ExprPtr>& keys)
    : builder_(builder), input_(std::move(input)) {
  for (const ExprPtr& key : keys) {
    const auto same = [&](const ExprPtr& other) { return Same(key, other); };
    if (key->kind != Expr::Kind::kConstant && std::ranges::none_of(step_.keys, same)) {
      step_.keys.push_back(key);
    }
  }
  // A constant splits no group, but with any key at all an empty input gives no row.
  if (step_.keys.empty() && !keys.empty()) {
    step_.keys.push_back(MakeConstant(int64_t{1}, TypeId::kInt));
  }
  for (const ExprPtr& key : step_.keys) columns_.push_back(builder_.NewColumn(key->type));
}

ExprPtr Grouping::Compute(Aggregate aggregate) {
  const auto found = std::ranges::find_if(step_.aggregates, [&](const Aggregate& other) {
    return other.name == aggregate.name && other.distinct == aggregate.distinct &&
           other.type == aggregate.type && std::ranges::equal(other.args, aggregate.args, Same);
  });
  const size_t column = step_.keys.size() + static_cast<size_t>(found - step_.aggregates.begin());
  if (found == step_.aggregates.end()) {
    columns_.push_back(builder_.NewColumn(aggregate.type));
    step_.aggregates.push_back(std::move(aggregate));
  }
  return Reference(columns_[column]);
}

ExprPtr Grouping::Regroup(const ExprPtr& expr) const {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind == Expr::Kind::kConstant) return node;
    for (size_t i = 0; i < step_.keys.size(); ++i) {
      if (Same(node, step_.keys[i])) return Reference(columns_[i]);
    }
    return nullptr;
  });
}

std::optional<ColumnId> Grouping::UngroupedColumn(const Expr& regrouped) const {
  for (const ColumnId id : ColumnsOf(regrouped)) {
    if (std::ranges::find(input_->columns, id, &PlanColumn::id) != input_->columns.end()) return id;
  }
  return std::nullopt;
}

PlanPtr Grouping::Finish() {
  // As in `SELECT 1 FROM t HAVING true`. A step must yield some column.
  if (columns_.empty()) Compute({.name = "count", .type = TypeId::kBigInt});
  return builder_.Add({std::move(step_), {std::move(input_)}, std::move(columns_)});
}

}  // namespace colonnade::analysis
