#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "base/resources.h"
#include "cells/dictionary.h"
#include "cells/retention.h"
#include "cells/schema.h"
#include "store/store.h"

namespace colonnade {

// Keeps two writers from changing a row at once. Rows share a few locks, so that taking all of
// them, to fence a table, is cheap.
class RowLocks {
 public:
  using Set = uint32_t;
  static constexpr Set kAll = ~Set{0};

  static Set For(std::string_view key) {
    return Set{1} << (std::hash<std::string_view>()(key) % kCount);
  }

  class Guard {
   public:
    // Always in the same order, so that writers cannot deadlock.
    Guard(RowLocks& locks, Set set) : locks_(locks), set_(set) {
      for (size_t i = 0; i < kCount; ++i) {
        if ((set_ >> i & 1) != 0) locks_.mutexes_[i].lock();
      }
    }
    ~Guard() {
      for (size_t i = 0; i < kCount; ++i) {
        if ((set_ >> i & 1) != 0) locks_.mutexes_[i].unlock();
      }
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;

   private:
    RowLocks& locks_;
    const Set set_;
  };

 private:
  static constexpr size_t kCount = 8 * sizeof(Set);

  std::array<std::mutex, kCount> mutexes_;
};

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
};

// Every state that a table has had since it was opened. They last as long as it does, so readers
// hold no lock or count on theirs. Thread-safe.
class TableStates {
 public:
  TableStates(Store& store, Resources& resources, TableSchema schema);
  ~TableStates();
  TableStates(const TableStates&) = delete;
  TableStates& operator=(const TableStates&) = delete;

  // It stays current while any row is locked.
  const TableState& Current() const { return *current_; }
  // The state that was current when the snapshot was taken.
  const TableState& At(const Snapshot& snapshot) const;

  RowLocks& locks() { return locks_; }

  // Adds to `commit` the record by which At tells whether a snapshot follows it.
  int64_t Stamp(WriteSink& commit) const;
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

  RowLocks locks_;
  std::atomic<const TableState*> current_;
  // Held from before a new schema is committed until it is current.
  mutable std::mutex mutex_;
  std::vector<Stamped> states_;  // Oldest first. Guarded by mutex_.
  Position current_from_ = 0;    // No later snapshot precedes the current state. Likewise.
};

}  // namespace colonnade
