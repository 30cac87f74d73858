#pragma once

#include <cstddef>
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
      if (attempt(states.Current())) return share->Confirm();
    }
  }
  const Fence fence(states, CancelToken());
  while (!attempt(states.Current())) fence.Confirm();
  fence.Confirm();
}

}  // namespace colonnade
