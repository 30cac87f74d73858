#pragma once

#include <map>
#include <span>
#include <string_view>
#include <variant>

#include "external/file_context.h"
#include "scan/row_scan.h"
#include "sql/plan/pinned_tables.h"
#include "sql/plan/plan.h"
#include "streams/streamed_table.h"
#include "tables/warehouse.h"

namespace colonnade {

// What each scan step of a query reads, with the step's filter over table positions.
using QueryInput = std::variant<ScanSource, StreamedTable>;
using QueryInputs = std::map<const Plan*, QueryInput>;

ColumnId PositionOf(ColumnId id, std::span<const PlanColumn> columns);
// Returns `expr` with each column named by its position in `columns`, as evaluation needs.
ExprPtr ByPosition(const ExprPtr& expr, std::span<const PlanColumn> columns);

// Reads all the query's tables at one snapshot, apart from those that `pinned`, if given, has.
// With a `split`, the query may read only its table, and sees only its rows.
QueryInputs ReadInputs(const Query& query, Warehouse& warehouse, const ScanContext& context,
                       const FileContext& files, PinnedTables* pinned, std::string_view split);

}  // namespace colonnade
