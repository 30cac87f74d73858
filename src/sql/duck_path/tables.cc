#include "sql/duck_path/tables.h"

#include <algorithm>
#include <utility>

#include "scan/part_scan.h"

namespace colonnade {

DuckTable TableOf(const ScanSource& source, std::vector<size_t> most_values) {
  return {source.table->types, EstimateRows(source),
          [table = source.table, most = std::move(most_values)](ColumnId column) {
            ColumnSummary summary = Summarise(*table, column);
            summary.distinct = std::clamp<size_t>(most[column], 1, summary.distinct);
            return summary;
          },
          [source](std::vector<ExprPtr> outputs) {
            return SharedScan::Open(source, std::move(outputs));
          }};
}

DuckTable TableOf(const StreamedTable& table) {
  // DuckDB's own guess at what a filter keeps.
  constexpr size_t kFilterDivisor = 5;
  const size_t rows =
      table.filter ? table.estimated_rows / kFilterDivisor + 1 : table.estimated_rows;
  return {table.types, rows, nullptr,
          [table](std::vector<ExprPtr> outputs) { return OpenScan(table, std::move(outputs)); }};
}

DuckTable WithColumns(DuckTable table, const std::vector<ColumnId>& positions) {
  DuckTable narrow{.estimated_rows = table.estimated_rows};
  for (const ColumnId position : positions) narrow.types.push_back(table.types[position]);
  if (table.summarise) {
    narrow.summarise = [summarise = std::move(table.summarise), positions](ColumnId column) {
      return summarise(positions[column]);
    };
  }
  narrow.open = [open = std::move(table.open), positions](std::vector<ExprPtr> outputs) {
    for (ExprPtr& output : outputs) {
      output = Rewrite(output, [&](const ExprPtr& node) {
        return node->kind == Expr::Kind::kColumn ? MakeColumn(positions[node->id], node->type)
                                                 : nullptr;
      });
    }
    return open(std::move(outputs));
  };
  return narrow;
}

}  // namespace colonnade
