#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "sql/plan/plan.h"

namespace colonnade::analysis {

// Makes the steps of one query, and numbers their columns. Throws kLimit if there are too many.
class PlanBuilder {
 public:
  PlanColumn NewColumn(Type type, std::string name = {});

  PlanPtr Add(Plan plan);
  PlanPtr Scan(ScanStep scan);
  PlanPtr Values(Batch rows);
  PlanPtr Filter(PlanPtr input, ExprPtr predicate);
  PlanPtr Sort(PlanPtr input, std::vector<SortStep::Key> keys);
  PlanPtr Limit(PlanPtr input, LimitStep limit);
  PlanPtr Join(PlanPtr left, PlanPtr right, JoinStep join);
  // Returns `input` itself if `exprs` are just its columns. `names` may be the shorter.
  PlanPtr Project(PlanPtr input, std::vector<ExprPtr> exprs, std::span<const std::string> names);
  // For a step that yields its input's columns, then `added`.
  PlanPtr Extend(PlanPtr input, PlanStep step, std::span<const PlanColumn> added = {});
  // Casts the columns of `input`.
  PlanPtr Coerce(PlanPtr input, std::span<const Type> types);

  // Returns the id by which an expression names it.
  ColumnId AddSubquery(PlanPtr plan);
  Query Finish(PlanPtr root) { return {std::move(root), std::move(subqueries_)}; }

 private:
  ColumnId next_id_ = 0;
  size_t steps_ = 0;
  std::unordered_map<const Plan*, size_t> heights_;
  std::vector<PlanPtr> subqueries_;
};

inline ExprPtr Reference(const PlanColumn& column) { return MakeColumn(column.id, column.type); }

}  // namespace colonnade::analysis
