#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

#include "base/cancel.h"
#include "cells/record_sorter.h"
#include "cells/table_state.h"

namespace colonnade {

// A staged commit to a table whose rows are all locked. It records history, and sorts the writes
// that do not come in key order.
class TableStaging {
 public:
  using Fill = std::function<void(WriteSink&)>;

  // `time` is the clock time of the commit.
  TableStaging(const TableState& table, int64_t time, const CancelToken& cancel);

  // Heads and chunks must come as StagedCommit asks, and index entries in any order. Thread-safe.
  void AddRows(const Fill& fill);
  // For any other space, in any order. A key's last write wins, here and above.
  void AddUnordered(const Fill& fill);

  // Ends the adding, and returns what is left to commit.
  StagedCommit& Finish();

 private:
  class Sink;

  const TableState& table_;
  const int64_t time_;
  const CancelToken& cancel_;
  const std::unique_ptr<StagedCommit> staged_;
  RecordSorter unordered_;
  std::atomic<uint64_t> lots_ = 0;
};

}  // namespace colonnade
