#include "sql/duck_path/tables.h"

#include <utility>

namespace colonnade {
namespace {

size_t RowsPassing(const ExprPtr& filter, size_t rows) {
  // DuckDB's own guess at what a filter keeps.
  constexpr size_t kFilterDivisor = 5;
  return filter ? rows / kFilterDivisor + 1 : rows;
}

}  // namespace

DuckTable TableOf(const ScanSource& source) {
  return {source.table->types, RowsPassing(source.filter, source.table->LiveRows()),
          [source](std::vector<ExprPtr> outputs) {
            return SharedScan::Open(source, std::move(outputs));
          }};
}

DuckTable TableOf(const StreamedTable& table) {
  return {table.types, RowsPassing(table.filter, table.estimated_rows),
          [table](std::vector<ExprPtr> outputs) { return OpenScan(table, std::move(outputs)); }};
}

}  // namespace colonnade
