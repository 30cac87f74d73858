#include <algorithm>

#include "cells/deferred_puts.h"
#include "cells/history.h"
#include "cells/index.h"
#include "cells/wide_table.h"
#include "maintenance/check/index_comparison.h"
#include "maintenance/check/inspection.h"
#include "maintenance/moment/faults.h"
#include "tables/warehouse_state.h"

namespace colonnade::maintenance {
namespace {

// Counts its bytes as the job's progress.
class PacedEntries final : public KeyValueStream {
 public:
  PacedEntries(std::unique_ptr<StoreCursor> entries, Job& job)
      : entries_(std::move(entries)), job_(job) {}

  const KeyValue* Next() override {
    constexpr size_t kStepBytes = size_t{1} << 20;
    if (bytes_ > kStepBytes) job_.Advance(std::exchange(bytes_, 0));
    const KeyValue* entry = entries_->Next();
    if (entry != nullptr) bytes_ += entry->key.size() + entry->value.size();
    return entry;
  }

 private:
  const std::unique_ptr<StoreCursor> entries_;
  Job& job_;
  size_t bytes_ = 0;
};

void ForEachShare(Inspection& inspection, SpaceId space,
                  const std::function<void(KeyValueStream&)>& read) {
  if (space == 0) return;
  const Moment& moment = inspection.moment;
  const std::vector<KeyRange> ranges = inspection.job.Share(moment.store(), space);
  inspection.job.pool().ForEach(ranges.size(), [&](size_t i, size_t /*worker*/) {
    PacedEntries entries(
        moment.store().Scan(space, ranges[i], &moment.snapshot(), {.one_pass = true}),
        inspection.job);
    read(entries);
  });
}

// Decodes the entries of one access group, and throws kDamaged, naming the row. For one thread.
class RowChecker {
 public:
  RowChecker(const TableState& table, uint32_t group, const Snapshot& snapshot,
             IndexComparison& indexes)
      : table_(table),
        group_(group),
        snapshot_(snapshot),
        dictionary_(table.dictionary->Current()),
        wanted_(indexes),
        index_(table, wanted_) {}

  void CheckHead(const KeyValue& head) {
    row_ = head.key;
    Decode(head.value);
    IndexVersions();
  }

  void CheckChunk(const KeyValue& chunk) {
    ByteReader key(chunk.key);
    ReadEscaped(key, row_);
    if (std::exchange(row_with_head_, row_) != row_) {
      const auto head = table_.store.Get(table_.schema.groups[group_].head_space, row_, &snapshot_);
      Require(head && LayoutOf(*head) == Layout::kChunked, "It has cells that no read reaches");
    }
    Decode(chunk.value);
    Require(!entries_.empty() && PlaceOf(entries_.back()) <= key.rest(), "Its cells are misplaced");
    IndexVersions();
  }

  void CheckHistory(const KeyValue& record) {
    ByteReader key(record.key);
    ReadEscaped(key, row_);
    Require(ReplacedAt(record.value) == static_cast<int64_t>(key.BigEndian()),
            "Its history is misplaced");
    if (record.value.size() > sizeof(int64_t)) Decode(record.value.substr(sizeof(int64_t)));
  }

  const std::string& row() const { return row_; }

 private:
  static void Require(bool holds, const char* fault) {
    if (!holds) throw Error(ErrorCode::kDamaged, fault);
  }

  void Decode(std::string_view stored) {
    entries_.clear();
    const bool is_amended = AmendedValue::IsMarked(stored);
    Require(is_amended || (!stored.empty() && LayoutOf(stored) <= Layout::kChunked),
            "Its layout is unknown");
    if (LayoutOf(stored) == Layout::kChunked) {
      DecodeChunkedHead(stored);
      return;
    }
    DecodeRun(SettledHead(table_, *dictionary_, stored, settled_), *dictionary_, entries_);
    for (size_t i = 0; i < entries_.size(); ++i) {
      const Entry& entry = entries_[i];
      if (entry.family >= table_.families.size() || table_.families[entry.family].group != group_) {
        FailUnknownColumn();
      }
      Require(entry.op <= Op::kPut, "A cell is of no known kind");
      Require(i == 0 || EntryOrder()(entries_[i - 1], entry), "Its cells are out of order");
    }
  }

  void IndexVersions() {
    if (table_.schema.index_space == 0) return;
    for (const Entry& entry : entries_) {
      if (!entry.is_marker()) index_.Add(row_, entry);
    }
  }

  const TableState& table_;
  const uint32_t group_;
  const Snapshot& snapshot_;
  const std::shared_ptr<const Dictionary> dictionary_;
  IndexComparison::Wanted wanted_;
  IndexWriter index_;
  std::string row_;
  std::string row_with_head_;
  std::string settled_;
  std::vector<Entry> entries_;
};

void CheckRows(Inspection& inspection, const TableState& table, IndexComparison& indexes) {
  constexpr size_t kShownKeyBytes = 100;
  for (uint32_t id = 0; id < table.schema.groups.size(); ++id) {
    const auto check = [&](SpaceId space, void (RowChecker::*check_entry)(const KeyValue&)) {
      ForEachShare(inspection, space, [&](KeyValueStream& entries) {
        RowChecker checker(table, id, inspection.moment.snapshot(), indexes);
        while (const KeyValue* entry = entries.Next()) {
          try {
            (checker.*check_entry)(*entry);
          } catch (const Error& error) {
            Fail(error.code(), "Row {:?}: {}", checker.row().substr(0, kShownKeyBytes),
                 error.what());
          }
        }
      });
    };
    const AccessGroup& group = table.schema.groups[id];
    check(group.head_space, &RowChecker::CheckHead);
    check(group.chunk_space, &RowChecker::CheckChunk);
    check(group.old_head_space, &RowChecker::CheckHistory);
    check(group.old_chunk_space, &RowChecker::CheckHistory);
  }
}

void RebuildCellIndexes(Inspection& inspection, const Moment::Cells& cells) {
  if (cells.table) {
    cells.table->RebuildIndexes(inspection.job.cancel());
    return;
  }
  // A snapshot has no table open on it, and the lock lets only one be.
  WarehouseState& warehouse = inspection.warehouse;
  const WarehouseState::ChangeTurn turn(warehouse);
  WideTable(*warehouse.store, warehouse.resources, *cells.schema)
      .RebuildIndexes(inspection.job.cancel());
}

void CheckCellIndexes(Inspection& inspection, const Moment::Cells& cells,
                      IndexComparison& indexes) {
  const std::string what = "an index of " + cells.label;
  const auto unreadable = FaultIn(inspection.moment, [&] {
    ForEachShare(inspection, cells.schema->index_space,
                 [&](KeyValueStream& entries) { indexes.AddStored(entries); });
  });
  if (unreadable) {
    inspection.Lost(what, *unreadable,
                    "The cells are sound. Back the database up and restore that, which rebuilds "
                    "the index");
  } else if (const auto difference = indexes.Difference()) {
    inspection.Repair(what, *difference, [&] { RebuildCellIndexes(inspection, cells); });
  }
}

}  // namespace

bool CheckCells(Inspection& inspection, const Moment::Cells& cells) {
  ++inspection.report.wide_tables;
  std::optional<std::string> fault = cells.failure;
  if (cells.state) {
    IndexComparison indexes(*cells.state, inspection.moment.snapshot());
    fault = FaultIn(inspection.moment, [&] { CheckRows(inspection, *cells.state, indexes); });
    if (!fault) CheckCellIndexes(inspection, cells, indexes);
  }
  if (fault) inspection.Lost(cells.label, *fault, "Restore a backup, or drop it and load it again");
  return !fault;
}

}  // namespace colonnade::maintenance
