#include "tables/managed/partitions.h"

#include <algorithm>
#include <utility>

#include "expr/functions.h"
#include "scan/row_scan.h"

namespace colonnade {
namespace {

// What all of `wanted` have in common, so that zone maps can skip the rest. May be nullptr.
ExprPtr CommonValues(std::span<const ExprPtr> columns, const PartitionSet& wanted) {
  std::vector<ExprPtr> terms;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Value& first = (*wanted.begin())[i];
    if (std::ranges::all_of(wanted, [&](const auto& values) { return values[i] == first; })) {
      terms.push_back(MakeCall("<=>", {columns[i], MakeConstant(first, columns[i]->type)}));
    }
  }
  return terms.empty() ? nullptr : MakeConjunction(std::move(terms));
}

}  // namespace

TablePart HeldSegment::AsPart(const SqlTable& table, const PartitionValues& partition) const {
  const size_t added = table.columns.size() - partition.size() - stored->segment()->column_count();
  TablePart part{stored->segment(), mask, std::vector<Value>(added),
                 table.partition_columns - partition.size()};
  part.partition.insert(part.partition.end(), partition.begin(), partition.end());
  return part;
}

std::map<PartitionValues, std::vector<uint32_t>> FindSharedRows(const SqlTable& table,
                                                                const TablePart& shared,
                                                                const PartitionSet& wanted) {
  if (wanted.empty()) return {};
  TableData data{.types = table.ColumnTypes(), .parts = {shared}, .shows_row_ids = true};
  PartitionNumbers numbers(std::span(data.types).last(table.partition_columns));
  std::vector<ExprPtr> outputs = {MakeColumn(data.types.size(), TypeId::kBigInt)};
  for (size_t i = table.data_columns().size(); i < data.types.size(); ++i) {
    outputs.push_back(MakeColumn(i, data.types[i]));
  }
  data.types.emplace_back(TypeId::kBigInt);
  const ScanSource source{std::make_shared<const TableData>(std::move(data)),
                          CommonValues(std::span(outputs).subspan(1), wanted)};

  std::vector<std::vector<uint32_t>> rows_of;
  const auto batches = ReadBatches(SharedScan::Open(source, outputs), outputs.size());
  while (const std::optional<Batch> rows = batches->Next()) {
    const std::vector<uint32_t> number_of = numbers.Of(*rows);
    rows_of.resize(numbers.size());
    const auto* const ids = rows->columns.front().values<int64_t>();
    for (size_t row = 0; row < rows->rows; ++row) {
      rows_of[number_of[row]].push_back(static_cast<uint32_t>(ids[row] - shared.first_row_id));
    }
  }
  std::map<PartitionValues, std::vector<uint32_t>> found;
  const std::vector<PartitionValues> values = numbers.Values();
  for (size_t i = 0; i < values.size(); ++i) {
    if (wanted.contains(values[i])) found[values[i]] = std::move(rows_of[i]);
  }
  return found;
}

Batch ChangePartitionValues(Batch rows, const SqlTable& after, const PartitionChange& change) {
  const size_t first = rows.columns.size() - after.partition_columns;
  std::vector<Type> types;
  for (const Vector& column : std::span(rows.columns).subspan(first)) {
    types.push_back(column.type());
  }
  PartitionNumbers numbers(types);
  const std::vector<uint32_t> number_of = numbers.Of(rows);
  std::vector<PartitionValues> changed = numbers.Values();
  std::ranges::transform(changed, changed.begin(), change);
  for (size_t i = 0; i < after.partition_columns; ++i) {
    VectorBuilder column(after.columns[after.data_columns().size() + i].type);
    for (const PartitionValues& values : changed) column.AppendValue(values[i]);
    rows.columns[first + i] = column.Finish().Take(number_of);
  }
  return rows;
}

}  // namespace colonnade
