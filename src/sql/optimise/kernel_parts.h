#pragma once

#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Computes plans that the kernels can run, and holds all their results within a share of memory.
class PartComputer {
 public:
  PartComputer(const QueryInputs& inputs, const ScanContext& context)
      : inputs_(inputs), context_(context) {}

  // Returns a step of constant rows with the same columns, or nullptr if they do not fit.
  PlanPtr Compute(const Plan& plan);

 private:
  const QueryInputs& inputs_;
  const ScanContext& context_;
  size_t bytes_held_ = 0;
};

// Runs on the kernels those parts of a query that aggregate one table, and returns the query with
// their results in their place: as constant rows, or for a subquery of one value as that value.
// Conditions that a scan can then test are moved to `inputs`.
Query RunKernelParts(const Query& query, QueryInputs& inputs, const ScanContext& context);

}  // namespace colonnade
