#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sql/analyse/plan_builder.h"

namespace colonnade::analysis {

// An aggregate step under construction. Its keys are fixed, and it gains aggregates as the clauses
// after GROUP BY are bound.
class Grouping {
 public:
  // Each of `sets` lists places in `keys`.
  Grouping(PlanBuilder& builder, PlanPtr input, const std::vector<ExprPtr>& keys,
           std::span<const std::vector<size_t>> sets = {});

  // GROUPING__ID, and the place in it of a key's bit, from the lowest.
  ExprPtr SetId() const;
  std::optional<size_t> FindBit(const ExprPtr& key) const;

  // Returns the column that will hold the result. Equal aggregates share one.
  ExprPtr Compute(Aggregate aggregate);

  // Restates, over the step's output, an expression over its input and its aggregates.
  ExprPtr Regroup(const ExprPtr& expr) const;
  // A column of the input that a regrouped expression still names. That makes it invalid.
  std::optional<ColumnId> UngroupedColumn(const Expr& regrouped) const;

  // Adds the step to the plan. The grouping is then spent.
  PlanPtr Finish();

 private:
  bool CanMergeGroups() const;
  PlanPtr MergeGroups();

  PlanBuilder& builder_;
  PlanPtr input_;
  AggregateStep step_;
  std::vector<PlanColumn> columns_;
  std::vector<uint64_t> sets_;
  PlanColumn set_id_;  // Only if there are sets.
};

}  // namespace colonnade::analysis
