#include "hbase_gateway/core/client_table.h"

#include <map>
#include <optional>
#include <utility>

#include "colonnade/table.h"
#include "filters/filter_parser.h"
#include "hbase_gateway/core/faults.h"

namespace colonnade::hbase {
namespace {

bool Holds(const std::string& operand, Compare compare, const std::optional<std::string>& stored) {
  if (operand.empty()) return stored.value_or("").empty() == (compare != Compare::kNotEqual);
  return stored && ByteTest::Binary(compare, *stored).Matches(operand);
}

}  // namespace

Filter ClientTable::FilterOf(std::string_view text) const {
  return text.empty() ? Filter() : ParseFilter(text, wide_->schema().time_unit);
}

void ClientTable::SetTimeRange(int64_t min, int64_t max, ReadOptions& options) const {
  if (max < min) throw BadArgument("A time range cannot end before it begins");
  options.min_time = time_.Bound(min);
  options.max_time = time_.Bound(max);
}

void ClientTable::Get(std::string_view key, const FilteredRead& read, Reply& reply) const {
  CheckKey(key);
  if (read.filter.keeps_everything()) {
    if (const std::optional<Row> row = wide_->TryGetWhole(key, read.cells)) {
      for (const Cell& cell : row->cells) reply.Add(cell, cell.starts_row, time_);
      return;
    }
  }
  for (const auto cursor = GetFiltered(*wide_, key, read); const Cell* cell = cursor->Next();) {
    reply.Add(*cell, cell->starts_row, time_);
  }
}

void ClientTable::Add(CellMutation cell, RowMutation& row) const {
  CheckKey(row.key);
  if (cell.value.size() > kMaxValueBytes) {
    throw BadArgument(fmt::format("KeyValue size too large: a value may have {} bytes, not {}",
                                  kMaxValueBytes, cell.value.size()));
  }
  const bool exact =
      cell.op == Op::kPut || cell.op == Op::kDeleteVersion || cell.op == Op::kDeleteFamilyVersion;
  if (!exact || time_.is_milliseconds() || cell.timestamp == kNow) {
    cell.timestamp = time_.Last(cell.timestamp);
    row.cells.push_back(std::move(cell));
    return;
  }
  ColumnSelector column{cell.family, cell.qualifier};
  if (cell.op == Op::kDeleteFamilyVersion) column.qualifier.reset();
  for (const int64_t timestamp : TimestampsShownAs(cell.timestamp, *wide_, row.key, column)) {
    cell.timestamp = timestamp;
    row.cells.push_back(cell);
    if (cell.op == Op::kPut) break;
  }
}

void ClientTable::Change(const RowMutation& row, Durability durability, Reply& reply) const {
  CheckKey(row.key);
  if (row.cells.empty()) throw BadArgument("Give at least one column");
  const std::vector<CellResult> results = wide_->Apply({&row, 1}, durability);
  std::map<std::pair<std::string_view, std::string_view>, const CellResult*> latest;
  for (size_t i = 0; i < results.size(); ++i) {
    latest[{row.cells[i].family, row.cells[i].qualifier}] = &results[i];
  }
  for (bool first = true; const auto& [column, result] : latest) {
    reply.Add({row.key, column.first, column.second, result->value, result->timestamp},
              std::exchange(first, false), time_);
  }
}

bool ClientTable::ApplyIf(const CellCheck& check, Compare compare, const RowMutation& row,
                          Durability durability) const {
  if (compare == Compare::kEqual) return wide_->CheckAndApply(check, row, durability);
  // Writes only if the value that was judged is still there, and otherwise judges the new one.
  while (true) {
    const auto cursor = wide_->Get(row.key, {.columns = {{check.family, check.qualifier}}});
    const Cell* cell = cursor->Next();
    const auto stored = cell != nullptr ? std::optional<std::string>(cell->value) : std::nullopt;
    if (!Holds(check.value, compare, stored)) return false;
    const CellCheck unchanged{check.family, check.qualifier, stored.value_or("")};
    if (wide_->CheckAndApply(unchanged, row, durability)) return true;
  }
}

}  // namespace colonnade::hbase
