#pragma once

#include <memory>

#include "scan/row_scan.h"
#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Whether the scan kernels can answer the whole query.
bool KernelsCanRun(const Query& query);

// Runs such a query. Returns nullptr if its groups or its sort would not fit in the context's
// memory; DuckDB, which spills, must then run it. The context must outlive the result.
std::unique_ptr<BatchSource> RunOnKernels(const Query& query, const QueryInputs& inputs,
                                          const ScanContext& context);

}  // namespace colonnade
