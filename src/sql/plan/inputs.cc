#include "sql/plan/inputs.h"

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

QueryInputs ReadInputs(const Query& query, Warehouse& warehouse, const CancelToken& cancel) {
  std::vector<const Plan*> scans;
  CollectScans(*query.root, scans);
  for (const PlanPtr& subquery : query.subqueries) CollectScans(*subquery, scans);
  if (scans.empty()) return {};

  std::vector<TableRead> reads;
  for (const Plan* scan : scans) {
    const auto& step = std::get<ScanStep>(scan->step);
    reads.push_back({step.table, step.filter ? ByPosition(step.filter, scan->columns) : nullptr});
  }
  const auto tables = warehouse.Read(reads, cancel);
  QueryInputs inputs;
  for (size_t i = 0; i < scans.size(); ++i) inputs[scans[i]] = {tables[i], reads[i].filter};
  return inputs;
}

}  // namespace colonnade
