#pragma once

#include <map>
#include <span>

#include "base/cancel.h"
#include "scan/row_scan.h"
#include "sql/plan/plan.h"
#include "tables/warehouse.h"

namespace colonnade {

// What each scan step of a query reads, with the step's filter over table positions.
using QueryInputs = std::map<const Plan*, ScanSource>;

ColumnId PositionOf(ColumnId id, std::span<const PlanColumn> columns);
// Returns `expr` with each column named by its position in `columns`, as evaluation needs.
ExprPtr ByPosition(const ExprPtr& expr, std::span<const PlanColumn> columns);

// Reads all the query's tables at one snapshot.
QueryInputs ReadInputs(const Query& query, Warehouse& warehouse, const CancelToken& cancel);

}  // namespace colonnade
