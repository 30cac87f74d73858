#include "cells/wide_table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/coding.h"
#include "cells/cursors.h"
#include "cells/row_pruner.h"
#include "cells/row_writer.h"
#include "cells/table_state.h"

namespace colonnade {
namespace {

// Checks `cell`, and leaves out the fields that its op does not use.
Edit ToEdit(const TableSchema& schema, const CellMutation& cell) {
  Edit edit = {.op = cell.op};
  if (cell.op != Op::kDeleteRow) edit.family = RequireFamily(schema, cell.family);
  if (cell.op >= Op::kDeleteColumn) edit.qualifier = cell.qualifier;
  if (cell.op == Op::kPut || cell.op == Op::kAppend) edit.value = cell.value;
  if (cell.op <= Op::kPut) edit.timestamp = cell.timestamp;
  edit.ttl_millis = cell.ttl_millis;
  edit.amount = cell.amount;
  CheckSize("qualifier", edit.qualifier, kMaxQualifierBytes);
  CheckSize("value", edit.value, kMaxValueBytes);
  if (edit.ttl_millis < 0) Fail(ErrorCode::kInvalid, "A cell's TTL cannot be negative");
  return edit;
}

// Returns nullopt if `check`, which is optional and about the only row, fails.
std::optional<std::vector<CellResult>> ApplyRows(TableState& table,
                                                 std::span<const RowMutation> rows,
                                                 const CellCheck* check, Durability durability) {
  size_t cells = 0;
  for (const RowMutation& row : rows) cells += row.cells.size();
  std::vector<Edit> edits;
  edits.reserve(cells);
  std::vector<std::span<const Edit>> edits_of(rows.size());
  std::vector<RowChange> changes(rows.size());
  RowLocks::Set locks = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    CheckRowKey(rows[i].key);
    for (const CellMutation& cell : rows[i].cells) edits.push_back(ToEdit(table.schema, cell));
    edits_of[i] = std::span(edits).last(rows[i].cells.size());
    changes[i] = {.key = rows[i].key, .id = i};
    locks |= RowLocks::For(rows[i].key);
  }
  std::ranges::sort(changes, {}, [](const RowChange& row) { return std::tie(row.key, row.id); });
  table.dictionary->Resolve(edits);

  std::vector<CellResult> results;
  {
    const RowLocks::Guard guard(table.locks, locks);
    const WriteTimes times(table, rows.size());
    for (RowChange& change : changes) change.time = times[change.id];
    WriteBatch batch;
    RowWriter writer(table, batch, {});
    if (check != nullptr) {
      WriteTime& time = changes.front().time;
      const uint32_t family = RequireFamily(table.schema, check->family);
      const auto current = writer.Current(rows.front().key, family, check->qualifier, time.now);
      if ((current ? current->value : "") != check->value) return std::nullopt;
      if (current) {
        time.timestamp = std::max(time.timestamp, table.families[family].Flip(current->time));
      }
    }
    writer.Write(changes, [&](size_t id) { return edits_of[id]; });
    results = writer.Finish();
    table.store.Write(batch, Durability::kRelaxed);
  }
  if (durability == Durability::kSynced) table.store.Sync();
  return results;
}

void SetPruners(const TableState& table, const Pruner& pruner) {
  for (const AccessGroup& group : table.schema.groups) {
    table.store.SetPruner(group.head_space, pruner);
    table.store.SetPruner(group.chunk_space, pruner);
  }
}

TableSchema Validated(TableSchema schema) {
  ValidateSchema(schema);
  if (std::ranges::count(SpacesOf(schema), 0) > 0) {
    Fail(ErrorCode::kInvalid, "A table's key spaces must be created before it is opened");
  }
  return schema;
}

}  // namespace

WideTable::WideTable(Store& store, Resources& resources, TableSchema schema)
    : state_(std::make_unique<TableState>(store, resources, Validated(std::move(schema)))) {
  SetPruners(*state_, MakeRowPruner(*state_));
}

WideTable::~WideTable() { SetPruners(*state_, nullptr); }

const TableSchema& WideTable::schema() const { return state_->schema; }

std::vector<CellResult> WideTable::Apply(std::span<const RowMutation> rows, Durability durability) {
  if (rows.empty()) return {};
  return ApplyRows(*state_, rows, nullptr, durability).value_or(std::vector<CellResult>());
}

bool WideTable::CheckAndApply(const CellCheck& check, const RowMutation& row,
                              Durability durability) {
  return ApplyRows(*state_, {&row, 1}, &check, durability).has_value();
}

int64_t WideTable::Increment(std::string key, ColumnName column, int64_t amount) {
  const RowMutation row = {std::move(key),
                           {{.op = Op::kIncrement,
                             .family = std::move(column.family),
                             .qualifier = std::move(column.qualifier),
                             .amount = amount}}};
  return static_cast<int64_t>(ByteReader(Apply({&row, 1}).front().value).BigEndian());
}

std::string WideTable::Append(std::string key, ColumnName column, std::string suffix) {
  const RowMutation row = {
      std::move(key),
      {{Op::kAppend, std::move(column.family), std::move(column.qualifier), std::move(suffix)}}};
  return std::move(Apply({&row, 1}).front().value);
}

std::unique_ptr<CellCursor> WideTable::Get(std::string_view key, const ReadOptions& options,
                                           std::shared_ptr<const Snapshot> snapshot) const {
  return ReadCells(*state_, key, options, std::move(snapshot));
}

std::unique_ptr<CellCursor> WideTable::Scan(const KeyRange& range, const ReadOptions& options,
                                            Direction direction,
                                            std::shared_ptr<const Snapshot> snapshot) const {
  return ReadCells(*state_, range, direction, options, std::move(snapshot));
}

std::unique_ptr<NewestCursor> WideTable::ScanNewest(
    std::span<const ColumnName> columns, const KeyRange& range,
    std::shared_ptr<const Snapshot> snapshot) const {
  return ReadNewest(*state_, columns, range, std::move(snapshot));
}

std::unique_ptr<NewestCursor> WideTable::GetNewest(std::span<const ColumnName> columns,
                                                   std::span<const std::string_view> keys,
                                                   std::shared_ptr<const Snapshot> snapshot) const {
  return ReadNewest(*state_, columns, keys, std::move(snapshot));
}

std::vector<std::string> WideTable::SplitKeys(size_t parts) const {
  const Store& store = state_->store;
  const auto largest = std::ranges::max_element(schema().groups, {}, [&](const AccessGroup& group) {
    return store.EstimateSize(group.head_space).bytes;
  });
  return store.SplitKeys(largest->head_space, parts);
}

SizeEstimate WideTable::EstimateSize() const {
  SizeEstimate size;
  for (const AccessGroup& group : schema().groups) {
    const SizeEstimate heads = state_->store.EstimateSize(group.head_space);
    size.entries = std::max(size.entries, heads.entries);
    size.bytes += heads.bytes + state_->store.EstimateSize(group.chunk_space).bytes;
  }
  return size;
}

void WideTable::TrackChanges(bool on) {
  on ? state_->store.StartLog(schema().log_space) : state_->store.StopLog(schema().log_space);
}

std::unique_ptr<ChangeCursor> WideTable::ChangedRows(Position from, const Snapshot& to) const {
  return state_->store.Changes(schema().log_space, from, to);
}

void WideTable::TrimChanges(Position position) {
  state_->store.TrimLog(schema().log_space, position);
}

void WideTable::Compact() {
  for (const AccessGroup& group : schema().groups) {
    state_->store.Compact(group.head_space);
    state_->store.Compact(group.chunk_space);
  }
}

}  // namespace colonnade
