#pragma once

#include <memory>

#include "kernels/group_leaders.h"
#include "scan/row_scan.h"
#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Whether the scan kernels can compute all of `plan`.
bool KernelsCanRun(const Plan& plan);

// Runs such a plan, which reads no column of an outer query. Returns nullptr if its groups or its
// sort would not fit in the context's memory; DuckDB, which spills, must then run it. The context
// must outlive the result.
std::unique_ptr<BatchSource> RunOnKernels(const Plan& plan, const QueryInputs& inputs,
                                          const ScanContext& context);

// Replaces a scan by the few rows that indexes find for its filter, if they can.
void UseIndexes(QueryInput& input, const ScanContext& context);

// If one scan makes the rows of `plan`, masks in `inputs` most of those that are not `leaders`,
// whose keys are over the plan's columns.
void KeepLeaders(const Plan& plan, Leaders leaders, QueryInputs& inputs,
                 const ScanContext& context);

// Adds a condition, by position, to what a scan step reads.
void Narrow(QueryInput& input, const ExprPtr& condition);

}  // namespace colonnade
