#pragma once

#include <memory>

#include "duck/engine.h"
#include "scan/row_scan.h"
#include "sql/plan/distinct_counts.h"
#include "sql/plan/inputs.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Runs any query in DuckDB, which reads the inputs through our scan. The result streams, and has
// the types of the root's columns. The engine and the context must outlive it.
std::unique_ptr<BatchSource> RunOnDuck(DuckEngine& engine, const Query& query,
                                       const QueryInputs& inputs, const DistinctCounts& counts,
                                       bool spares_small_joins, const ScanContext& context);

}  // namespace colonnade
