#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/resources.h"
#include "cells/dictionary.h"
#include "cells/retention.h"
#include "cells/row_locks.h"
#include "cells/schema.h"
#include "store/kept_copy.h"
#include "store/store.h"

namespace colonnade {

// What the readers and writers of an open table share under one schema.
struct TableState {
  TableState(Store& store, Resources& resources, TableSchema table_schema,
             std::shared_ptr<DictionaryKeeper> keeper)
      : store(store),
        resources(resources),
        schema(std::move(table_schema)),
        families(FamiliesOf(schema)),
        dictionary(std::move(keeper)) {}

  void RequireEnabled() const {
    if (!schema.enabled) Fail(ErrorCode::kInvalid, "The table is disabled. Enable it first");
  }

  // The time by which to judge expiry when the clock reads `now`.
  int64_t ExpiryTime(int64_t now) const { return std::min(now, expiry_stops_at.load()); }
  int64_t history_nanos() const { return schema.history_seconds * kNanosPerSecond; }

  Store& store;
  Resources& resources;
  const TableSchema schema;
  const std::vector<Family> families;
  const std::shared_ptr<DictionaryKeeper> dictionary;
  // Set while the schema is being replaced, so that nothing expires that the next one would keep.
  mutable std::atomic<int64_t> expiry_stops_at = NewestCursor::kNever;
  // With peers, the last time at which none of them was replacing it. Pruning goes no further.
  mutable std::atomic<int64_t> undisputed_at = store.peers() ? 0 : NewestCursor::kNever;
};

// Every state that a table has had since it was opened. They last as long as it does, so readers
// hold no lock or count on theirs. Thread-safe.
class TableStates {
 public:
  TableStates(Store& store, Resources& resources, TableSchema schema, ReadSchema read_schema);
  ~TableStates();
  TableStates(const TableStates&) = delete;
  TableStates& operator=(const TableStates&) = delete;

  // It stays current while any row is locked.
  const TableState& Current() const { return *current_; }
  // Makes current any change that a peer has committed.
  void Refresh() const { copy_.Refresh(); }
  // The state that was current when the snapshot was taken.
  const TableState& At(const Snapshot& snapshot) const;

  RowLocks& locks() { return locks_; }
  // With peers, the threads of one node queue for a row, rather than spoil each other's tries.
  std::mutex& QueueFor(std::string_view key) {
    return queues_[std::hash<std::string_view>()(key) % queues_.size()];
  }
  // Of the schema. With peers, writers share its latch, and its turn is the fence.
  KeptCopy& copy() { return copy_; }

  // Adds to `commit` the record by which At tells whether a snapshot follows it.
  int64_t Stamp(WriteBatch& commit);
  // Calls `commit`, which must write that record, and makes `next` current. All rows must be
  // locked.
  void Replace(std::shared_ptr<const TableState> next, int64_t stamp,
               const std::function<void()>& commit);

 private:
  struct Stamped {
    int64_t stamp;
    // Shared with its pruners, which a running compaction may keep after the table is closed.
    std::shared_ptr<const TableState> state;
  };

  std::shared_ptr<const TableState> StateFor(TableSchema schema) const;
  void Follow(const Snapshot* at);
  // These require mutex_.
  void MakeCurrent(std::shared_ptr<const TableState> next, int64_t stamp, Position from);
  const TableState& PeersStateAt(const Snapshot& snapshot, int64_t stamp) const;

  const ReadSchema read_schema_;
  mutable KeptCopy copy_;
  RowLocks locks_;
  std::vector<std::mutex> queues_ = std::vector<std::mutex>(copy_.is_shared() ? 512 : 0);
  std::atomic<const TableState*> current_;
  // Held from before a new schema is committed until it is current.
  mutable std::mutex mutex_;
  std::vector<Stamped> states_;  // Oldest first. Guarded by mutex_.
  Position current_from_ = 0;    // No later snapshot precedes the current state. Likewise.
  // With peers, states_ may lack some. These were read for old snapshots, by stamp. Likewise.
  mutable std::map<int64_t, std::shared_ptr<const TableState>> read_states_;
};

// Keeps out a table's other writers, on every node. The schema is current once it is made.
class Fence {
 public:
  Fence(TableStates& states, const CancelToken& cancel) : turn_(states.copy(), cancel) {
    if (!states.copy().is_shared()) rows_.emplace(states.locks(), RowLocks::kAll);
  }

  // Call it after Store::Stage, and before committing that.
  void Confirm() const { turn_.Confirm(); }

 private:
  const KeptCopy::Turn turn_;
  std::optional<RowLocks::Guard> rows_;
};

}  // namespace colonnade
