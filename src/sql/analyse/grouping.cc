#include "sql/analyse/grouping.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "expr/functions.h"

namespace colonnade::analysis {
namespace {

bool Same(const ExprPtr& a, const ExprPtr& b) { return SameExpr(*a, *b); }

}  // namespace

Grouping::Grouping(PlanBuilder& builder, PlanPtr input, const std::vector<ExprPtr>& keys,
                   std::span<const std::vector<size_t>> sets)
    : builder_(builder), input_(std::move(input)) {
  for (const ExprPtr& key : keys) {
    if ((key->kind != Expr::Kind::kConstant || !sets.empty()) && !FindBit(key)) {
      step_.keys.push_back(key);
    }
  }
  // A constant splits no group, but with any key at all an empty input gives no row.
  if (step_.keys.empty() && !keys.empty()) {
    step_.keys.push_back(MakeConstant(int64_t{1}, TypeId::kInt));
  }
  for (const ExprPtr& key : step_.keys) columns_.push_back(builder_.NewColumn(key->type));
  if (sets.empty() || keys.empty()) return;

  if (step_.keys.size() > GroupingSetsStep::kMaxKeys) {
    Fail(ErrorCode::kLimit, "Grouping sets may have at most {} keys", GroupingSetsStep::kMaxKeys);
  }
  std::vector<uint64_t> bits;
  for (const ExprPtr& key : keys) bits.push_back(uint64_t{1} << FindBit(key).value());
  for (const std::vector<size_t>& set : sets) {
    uint64_t left_out = UINT64_MAX >> (64 - step_.keys.size());
    for (const size_t key : set) left_out &= ~bits[key];
    if (std::ranges::count(sets_, left_out) == 0) sets_.push_back(left_out);
  }
  set_id_ = builder_.NewColumn(TypeId::kBigInt);
}

ExprPtr Grouping::SetId() const {
  return sets_.empty() ? MakeConstant(int64_t{0}, TypeId::kBigInt) : Reference(set_id_);
}

std::optional<size_t> Grouping::FindBit(const ExprPtr& key) const {
  for (size_t i = 0; i < step_.keys.size(); ++i) {
    if (Same(key, step_.keys[i])) return step_.keys.size() - 1 - i;
  }
  return std::nullopt;
}

ExprPtr Grouping::Compute(Aggregate aggregate) {
  const auto found = std::ranges::find_if(
      step_.aggregates, [&](const Aggregate& other) { return SameAggregate(other, aggregate); });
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

// Whether one set has every key, and the other sets' results follow from that one's.
bool Grouping::CanMergeGroups() const {
  return std::ranges::count(sets_, 0) > 0 &&
         std::ranges::all_of(step_.aggregates, [](const Aggregate& aggregate) {
           const std::string& name = aggregate.name;
           return !aggregate.distinct &&
                  (name == "count" || name == "sum" || name == "min" || name == "max");
         });
}

// Reads the input once, in a plain grouping that the kernels can run, and not once for each set.
PlanPtr Grouping::MergeGroups() {
  std::vector<PlanColumn> finest;
  std::vector<PlanColumn> merged;
  std::vector<ExprPtr> results;
  GroupingSetsStep merge{.sets = std::move(sets_)};
  const size_t keys = step_.keys.size();
  for (size_t i = 0; i + 1 < columns_.size(); ++i) {
    const Type& type = columns_[i].type;
    const bool counts = i >= keys && step_.aggregates[i - keys].name == "count";
    finest.push_back(builder_.NewColumn(type));
    merged.push_back(builder_.NewColumn(counts ? Type::Decimal(Type::kMaxPrecision, 0) : type));
    results.push_back(MakeCast(Reference(merged.back()), type));
    if (counts)
      results.back() = MakeCall("coalesce", {results.back(), MakeConstant(int64_t{0}, type)});
    if (i < keys) {
      merge.grouping.keys.push_back(Reference(finest.back()));
    } else {
      merge.grouping.aggregates.push_back({counts ? "sum" : step_.aggregates[i - keys].name,
                                           {Reference(finest.back())},
                                           false,
                                           merged.back().type});
    }
  }
  merged.push_back(builder_.NewColumn(set_id_.type));
  results.push_back(Reference(merged.back()));
  PlanPtr plan = builder_.Add({std::move(step_), {std::move(input_)}, std::move(finest)});
  plan = builder_.Add({std::move(merge), {std::move(plan)}, std::move(merged)});
  return builder_.Add({ProjectStep{std::move(results)}, {std::move(plan)}, std::move(columns_)});
}

PlanPtr Grouping::Finish() {
  // As in `SELECT 1 FROM t HAVING true`. A step must yield some column.
  if (columns_.empty()) Compute({.name = "count", .type = TypeId::kBigInt});
  if (sets_.empty())
    return builder_.Add({std::move(step_), {std::move(input_)}, std::move(columns_)});
  columns_.push_back(set_id_);
  if (CanMergeGroups()) return MergeGroups();
  return builder_.Add({GroupingSetsStep{std::move(step_), std::move(sets_)},
                       {std::move(input_)},
                       std::move(columns_)});
}

}  // namespace colonnade::analysis
