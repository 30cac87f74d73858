#include "sql/plan/inputs.h"

#include "external/external_rows.h"
#include "streams/cell_listing.h"
#include "streams/past_rows.h"
#include "streams/table_splits.h"
#include "tables/wide/wide_name.h"

namespace colonnade {
namespace {

void CollectScans(const Plan& plan, std::vector<const Plan*>& scans) {
  if (std::holds_alternative<ScanStep>(plan.step)) scans.push_back(&plan);
  for (const PlanPtr& input : plan.inputs) CollectScans(*input, scans);
}

}  // namespace

ExprPtr ByPosition(const ExprPtr& expr, std::span<const PlanColumn> columns) {
  return Rewrite(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->kind != Expr::Kind::kColumn) return nullptr;
    return MakeColumn(PositionOf(node->id, columns), node->type);
  });
}

ColumnId PositionOf(ColumnId id, std::span<const PlanColumn> columns) {
  return static_cast<ColumnId>(std::ranges::find(columns, id, &PlanColumn::id) - columns.begin());
}

QueryInputs ReadInputs(const Query& query, Warehouse& warehouse, const ScanContext& context,
                       const FileContext& files, PinnedTables* pinned, std::string_view split) {
  std::vector<const Plan*> scans;
  CollectScans(*query.root, scans);
  for (const PlanPtr& subquery : query.subqueries) CollectScans(*subquery, scans);
  if (scans.empty()) return {};

  QueryInputs inputs;
  std::vector<TableRead> reads;
  std::vector<ExprPtr> filters;
  // Wide tables are found before the snapshot is taken, so that they exist in it.
  std::vector<WideRead> wide_reads;
  for (const Plan* scan : scans) {
    const auto& step = std::get<ScanStep>(scan->step);
    const ExprPtr filter = step.filter ? ByPosition(step.filter, scan->columns) : nullptr;
    if (const SplitRequest* request = RequestOf(step.table)) {
      StreamedTable splits = ListSplits(*request, warehouse);
      splits.filter = filter;
      inputs[scan] = std::move(splits);
    } else if (!split.empty()) {
      if (step.is_streamed() || step.table->shows_row_ids) {
        Fail(ErrorCode::kInvalid,
             "A split gives only a table's rows as they were. First run SET {}=", kSplitSetting);
      }
      inputs[scan] =
          SplitRows(split, *step.table,
                    {nullptr, nullptr, filter, context.threads, &context.cancel}, warehouse);
    } else if (step.is_streamed()) {
      wide_reads.push_back({OpenWideTable(warehouse, step.table->mapping.value().wide_table),
                            nullptr, filter, context.threads, &context.cancel});
    } else if (!step.table->location.empty()) {
      inputs[scan] = ExternalRows(step.table, filter, files);
    } else {
      // A pinned table is read whole, for later queries with other filters.
      reads.push_back({step.table, pinned != nullptr ? nullptr : filter});
      filters.push_back(filter);
    }
  }
  if (!split.empty()) return inputs;
  std::shared_ptr<const Snapshot> snapshot;
  const auto tables = warehouse.Read(reads, context.cancel, &snapshot);

  size_t next = 0;
  auto next_wide = wide_reads.begin();
  for (const Plan* scan : scans) {
    const auto& step = std::get<ScanStep>(scan->step);
    if (step.is_streamed()) {
      WideRead& read = *next_wide++;
      read.snapshot = snapshot;
      inputs[scan] = step.as_of ? PastRows(read, *step.table, *step.as_of)
                                : ListCells(read, step.cell_versions.value());
    } else if (!inputs.contains(scan)) {
      inputs[scan] =
          ScanSource{pinned != nullptr ? pinned->Keep(*step.table, tables[next]) : tables[next],
                     filters[next]};
      ++next;
    }
  }
  return inputs;
}

}  // namespace colonnade
