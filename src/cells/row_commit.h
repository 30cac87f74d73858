#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/cancel.h"
#include "cells/history.h"
#include "cells/row_writer.h"
#include "cells/table_state.h"

namespace colonnade {

// One try at changing some rows in one write. Make it once their edits are resolved.
class RowCommit {
 public:
  RowCommit(const TableState& table, size_t mutations)
      : store_(table.store), times_(table, mutations), history_(table, times_[0].now, batch_) {}

  const WriteTimes& times() const { return times_; }
  WriteSink& sink() { return history_.sink(); }
  // For RowWriter::Options.
  WriteBatch* conditions() { return store_.peers() ? &batch_ : nullptr; }

  // Unsynced. Returns false, having changed nothing, if a peer was in the way.
  bool Write() { return store_.Write(batch_, Durability::kRelaxed); }

 private:
  Store& store_;
  const WriteTimes times_;
  WriteBatch batch_;
  HistoryRecorder history_;
};

// Calls `attempt(state)`, with the table's latch held, and returns what it does.
template <typename Attempt>
bool TryAmongPeers(TableStates& states, const Attempt& attempt) {
  const TableState& table = states.Current();
  const std::shared_ptr<const Dictionary> known = table.dictionary->Current();
  try {
    return attempt(table);
  } catch (const Error& error) {
    // No lock keeps a row from gaining a new column between the fetches of dictionary and row.
    if (error.code() != ErrorCode::kDamaged || table.dictionary->Current() == known) throw;
    return false;
  }
}

// Calls `attempt(state)` until it returns true. Only a peer's pruning can make it fail now.
template <typename Attempt>
void ChangeFencedRows(TableStates& states, const Fence& fence, const Attempt& attempt) {
  while (!attempt(states.Current())) fence.Confirm();
  fence.Confirm();
}

// Calls `attempt(state)` until it returns true. Alone, that is once, with `rows` locked. With peers
// it may fail, and after many failures the table is fenced. `only_key` is empty for several rows.
template <typename Attempt>
void ChangeRows(TableStates& states, RowLocks::Set rows, std::string_view only_key,
                const Attempt& attempt) {
  constexpr int kUnfencedTries = 16;
  if (!states.copy().is_shared()) [[likely]] {
    const RowLocks::Guard guard(states.locks(), rows);
    attempt(states.Current());
    return;
  }
  {
    const auto share = states.copy().Share();
    const auto queued = only_key.empty() ? std::unique_lock<std::mutex>()
                                         : std::unique_lock(states.QueueFor(only_key));
    for (int tried = 0; tried < kUnfencedTries; ++tried) {
      if (TryAmongPeers(states, attempt)) return share->Confirm();
    }
  }
  ChangeFencedRows(states, Fence(states, CancelToken()), attempt);
}

}  // namespace colonnade
