#include "cells/wide_table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/coding.h"
#include "cells/cursors.h"
#include "cells/deferred_puts.h"
#include "cells/history.h"
#include "cells/index.h"
#include "cells/row_commit.h"
#include "cells/row_writer.h"
#include "cells/schema_change.h"
#include "cells/table_state.h"

namespace colonnade {
namespace {

Edit EditOf(const TableSchema& schema, const CellMutation& cell) {
  Edit edit = ToEdit(cell, cell.op == Op::kDeleteRow ? 0 : RequireFamily(schema, cell.family));
  edit.ttl_millis = cell.ttl_millis;
  edit.amount = cell.amount;
  if (edit.ttl_millis < 0) Fail(ErrorCode::kInvalid, "A cell's TTL cannot be negative");
  return edit;
}

// Leaves no results if `check`, which is optional and about the only row, fails. Returns as
// RowCommit::Write does.
bool TryToWriteRows(const TableState& table, std::span<const RowMutation> rows,
                    std::span<RowChange> changes, const CellCheck* check,
                    std::optional<std::vector<CellResult>>& results) {
  results.reset();
  table.RequireEnabled();
  size_t cells = 0;
  for (const RowMutation& row : rows) cells += row.cells.size();
  std::vector<Edit> edits;
  edits.reserve(cells);
  std::vector<std::span<const Edit>> edits_of(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    for (const CellMutation& cell : rows[i].cells) edits.push_back(EditOf(table.schema, cell));
    edits_of[i] = std::span(edits).last(rows[i].cells.size());
  }
  table.dictionary->Resolve(edits);

  RowCommit commit(table, rows.size());
  for (RowChange& change : changes) change.time = commit.times()[change.id];
  RowWriter writer(table, commit.sink(), {.conditions = commit.conditions()});
  if (check != nullptr) {
    WriteTime& time = changes.front().time;
    const uint32_t family = RequireFamily(table.schema, check->family);
    const auto current = writer.Current(rows.front().key, family, check->qualifier, time.now);
    if ((current ? current->value : "") != check->value) {
      return commit.conditions() == nullptr || commit.Write();
    }
    if (current) {
      time.timestamp = std::max(time.timestamp, table.families[family].Flip(current->time));
    }
  } else if (const RowChange& only = changes.front();
             rows.size() == 1 && writer.MayDefer(edits, only.time) &&
             TryToDeferPuts(table, only.key, edits, only.time)) {
    results.emplace();
    return true;
  }
  writer.Write(changes, [&](size_t id) { return edits_of[id]; });
  results = writer.Finish();
  return commit.Write();
}

std::optional<std::vector<CellResult>> ApplyRows(TableStates& states,
                                                 std::span<const RowMutation> rows,
                                                 const CellCheck* check, Durability durability) {
  std::vector<RowChange> changes(rows.size());
  RowLocks::Set locks = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    CheckRowKey(rows[i].key);
    changes[i] = {.key = rows[i].key, .id = i};
    locks |= RowLocks::For(rows[i].key);
  }
  std::ranges::sort(changes, {}, [](const RowChange& row) { return std::tie(row.key, row.id); });

  std::optional<std::vector<CellResult>> results;
  ChangeRows(states, locks, rows.size() == 1 ? changes.front().key : std::string_view(),
             [&](const TableState& table) {
               return TryToWriteRows(table, rows, changes, check, results);
             });
  if (results && durability == Durability::kSynced) states.Current().store.Sync();
  return results;
}

// Pruning sees one entry at a time, so it cannot tell that a head has lost its last chunk.
void RemoveBareHeads(TableStates& states, const AccessGroup& group) {
  Store& store = states.Current().store;
  const auto heads = store.Scan(group.head_space, {}, nullptr, {.one_pass = true});
  while (const KeyValue* head = heads->Next()) {
    if (LayoutOf(head->value) != Layout::kChunked) continue;
    ChangeRows(states, RowLocks::For(head->key), head->key, [&](const TableState& table) {
      if (store.Scan(group.chunk_space, ChunkRange(Escaped(head->key)))->Next() != nullptr) {
        return true;
      }
      WriteBatch batch;
      batch.Expect(group.head_space, std::string(head->key), std::string(head->value));
      HistoryRecorder(table, store.ReserveTime(1), batch)
          .sink()
          .Delete(group.head_space, head->key);
      store.Write(batch, Durability::kRelaxed);
      return true;
    });
  }
}

}  // namespace

WideTable::WideTable(Store& store, Resources& resources, TableSchema schema, ReadSchema read_schema)
    : store_(store),
      states_(std::make_unique<TableStates>(store, resources, std::move(schema),
                                            std::move(read_schema))) {}

WideTable::~WideTable() = default;

const TableSchema& WideTable::schema() const { return states_->Current().schema; }

const TableSchema& WideTable::SchemaAt(const Snapshot& snapshot) const {
  return states_->At(snapshot).schema;
}

void WideTable::Refresh() const { states_->Refresh(); }

void WideTable::RequireEnabled() const { states_->Current().RequireEnabled(); }

void WideTable::Alter(TableSchema wanted, const SaveSchema& save, const CancelToken& cancel) {
  AlterTable(*states_, std::move(wanted), save, cancel);
}

void WideTable::SetEnabled(bool enabled, const SaveSchema& save) {
  SetTableEnabled(*states_, enabled, save);
}

void WideTable::RebuildIndexes(const CancelToken& cancel) { RebuildTableIndexes(*states_, cancel); }

std::vector<CellResult> WideTable::Apply(std::span<const RowMutation> rows, Durability durability) {
  if (rows.empty()) return {};
  return ApplyRows(*states_, rows, nullptr, durability).value_or(std::vector<CellResult>());
}

bool WideTable::CheckAndApply(const CellCheck& check, const RowMutation& row,
                              Durability durability) {
  return ApplyRows(*states_, {&row, 1}, &check, durability).has_value();
}

int64_t WideTable::Increment(std::string key, ColumnName column, int64_t amount,
                             Durability durability) {
  const RowMutation row = {std::move(key),
                           {{.op = Op::kIncrement,
                             .family = std::move(column.family),
                             .qualifier = std::move(column.qualifier),
                             .amount = amount}}};
  return static_cast<int64_t>(ByteReader(Apply({&row, 1}, durability).front().value).BigEndian());
}

std::string WideTable::Append(std::string key, ColumnName column, std::string suffix) {
  const RowMutation row = {
      std::move(key),
      {{Op::kAppend, std::move(column.family), std::move(column.qualifier), std::move(suffix)}}};
  return std::move(Apply({&row, 1}).front().value);
}

bool WideTable::PutsComeFirst(uint32_t family) const {
  const TableState& table = states_->Current();
  const Family& rules = table.families[family];
  // A peer's clock may be ahead of ours.
  return !has_peers() && !rules.oldest_first &&
         !table.dictionary->Current()->groups[rules.group].irregular;
}

std::unique_ptr<CellCursor> WideTable::Get(std::string_view key, const ReadOptions& options,
                                           std::shared_ptr<const Snapshot> snapshot) const {
  return ReadCells(*states_, key, options, std::move(snapshot));
}

std::optional<Row> WideTable::TryGetWhole(std::string_view key, const ReadOptions& options) const {
  return TryReadWholeRow(*states_, key, options);
}

std::unique_ptr<CellCursor> WideTable::GetRows(std::span<const std::string_view> keys,
                                               const ReadOptions& options,
                                               std::shared_ptr<const Snapshot> snapshot) const {
  return ReadCells(*states_, keys, options, std::move(snapshot));
}

std::unique_ptr<KeyCursor> WideTable::FindRows(const std::vector<IndexLookup>& lookups,
                                               const KeyRange& range,
                                               std::shared_ptr<const Snapshot> snapshot) const {
  return FindIndexedRows(*states_, lookups, range, std::move(snapshot));
}

std::unique_ptr<CellCursor> WideTable::Scan(const KeyRange& range, const ReadOptions& options,
                                            Direction direction,
                                            std::shared_ptr<const Snapshot> snapshot,
                                            RowGate gate) const {
  return ReadCells(*states_, range, direction, options, std::move(snapshot), std::move(gate));
}

std::unique_ptr<NewestCursor> WideTable::ScanNewest(
    std::span<const ColumnName> columns, const KeyRange& range,
    std::shared_ptr<const Snapshot> snapshot) const {
  return ReadNewest(*states_, columns, range, std::move(snapshot), std::nullopt);
}

std::unique_ptr<NewestCursor> WideTable::ScanAsOf(int64_t time, std::span<const ColumnName> columns,
                                                  const KeyRange& range,
                                                  std::shared_ptr<const Snapshot> snapshot) const {
  return ReadNewest(*states_, columns, range, std::move(snapshot), time);
}

std::unique_ptr<NewestCursor> WideTable::GetNewest(std::span<const ColumnName> columns,
                                                   std::span<const std::string_view> keys,
                                                   std::shared_ptr<const Snapshot> snapshot) const {
  return ReadNewest(*states_, columns, keys, std::move(snapshot));
}

std::vector<std::string> WideTable::SplitKeys(size_t parts) const {
  const auto largest = std::ranges::max_element(schema().groups, {}, [&](const AccessGroup& group) {
    return store_.EstimateSize(group.head_space).bytes;
  });
  return store_.SplitKeys(largest->head_space, parts);
}

SizeEstimate WideTable::EstimateSize() const {
  SizeEstimate size;
  for (const AccessGroup& group : schema().groups) {
    const SizeEstimate heads = store_.EstimateSize(group.head_space);
    size.entries = std::max(size.entries, heads.entries);
    size.bytes += heads.bytes + store_.EstimateSize(group.chunk_space).bytes;
  }
  return size;
}

void WideTable::TrackChanges(bool on) {
  on ? store_.StartLog(schema().log_space) : store_.StopLog(schema().log_space);
}

std::unique_ptr<ChangeCursor> WideTable::ChangedRows(Position from, const Snapshot& to) const {
  return store_.Changes(schema().log_space, from, to);
}

void WideTable::TrimChanges(Position position) { store_.TrimLog(schema().log_space, position); }

void WideTable::Compact() {
  if (const auto share = states_->copy().Share()) {
    states_->Current().undisputed_at = store_.ReserveTime(1);
  }
  const TableSchema& present = schema();
  for (const SpaceId space : SpacesOf(present)) store_.Compact(space);
  for (size_t i = 0; i < present.groups.size(); ++i) {
    if (states_->Current().dictionary->Current()->groups[i].irregular) {
      RemoveBareHeads(*states_, present.groups[i]);
    }
  }
}

}  // namespace colonnade
