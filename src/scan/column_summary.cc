#include "scan/column_summary.h"

#include <algorithm>

#include "scan/part_columns.h"

namespace colonnade {
namespace {

// Of one part's integers.
Zone BoundsOf(const PartColumns& part, ColumnId id, const Type& type) {
  if (const Column* stored = part.stored(id)) return stored->bounds();
  if (!part.coded(id)) {
    const int64_t first = part.part().first_row_id;
    return {first, first + static_cast<int64_t>(part.rows())};
  }
  const Vector value = part.Dictionary(id, type);
  if (value.IsNull(0)) return {1, 0, true};
  return type.physical() == Physical::kInt
             ? Zone{*value.values<int64_t>(), *value.values<int64_t>()}
             : Zone{};
}

}  // namespace

ColumnSummary Summarise(const TableData& table, ColumnId column) {
  const Type& type = table.types[column];
  ColumnSummary summary;
  // If each part had its own values, and if coded parts all had the same.
  size_t apart = 0;
  size_t plain = 0;
  size_t most_codes = 0;
  Zone all{INT64_MAX, INT64_MIN};
  for (const TablePart& each : table.parts) {
    const PartColumns part(table, each);
    const Zone zone = BoundsOf(part, column, type);
    summary.may_have_nulls |= zone.has_nulls;
    if (zone.min <= zone.max) all = {std::min(all.min, zone.min), std::max(all.max, zone.max)};
    const size_t values = part.coded(column) ? part.code_count(column) : part.rows();
    apart += values;
    if (part.coded(column) && part.stored(column) != nullptr) {
      most_codes = std::max(most_codes, values);
    } else {
      plain += values;
    }
  }
  summary.distinct = std::max<size_t>(plain + most_codes, 1);
  if (type.physical() == Physical::kInt && all.min <= all.max) {
    summary.bounds = {all.min, all.max};
    const uint64_t span = static_cast<uint64_t>(all.max) - static_cast<uint64_t>(all.min);
    summary.distinct = span < apart ? span + 1 : summary.distinct;
  }
  return summary;
}

double CountCombinations(const TableData& table, std::span<const ExprPtr> exprs) {
  double combinations = 1;
  for (const ExprPtr& expr : exprs) {
    for (const ColumnId column : ColumnsOf(*expr)) {
      combinations *= static_cast<double>(Summarise(table, column).distinct);
    }
  }
  return combinations;
}

}  // namespace colonnade
