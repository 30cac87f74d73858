#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "store/store.h"

namespace colonnade {

// What a store adds so that sessions which come later can read at one snapshot. Thread-safe.
class SnapshotLender {
 public:
  using Deadline = std::chrono::system_clock::time_point;

  virtual ~SnapshotLender() = default;

  // Takes a snapshot, and returns its ticket, which is good on every peer. Throws kLimit.
  virtual std::string Lend(Deadline deadline) = 0;
  // Returns nullptr if the snapshot is no longer kept. The ticket must have come from Lend.
  virtual std::shared_ptr<const Snapshot> Borrow(std::string_view ticket) = 0;
};

// The loans of a store whose snapshots last only while they are held. Each keeps overwritten
// entries on disk, so they are few, and end on time even if nobody calls. Thread-safe.
class HeldSnapshots {
 public:
  std::string Hold(std::shared_ptr<const Snapshot> snapshot, SnapshotLender::Deadline deadline);
  std::shared_ptr<const Snapshot> Find(std::string_view ticket);

 private:
  struct Loan {
    std::shared_ptr<const Snapshot> snapshot;
    SnapshotLender::Deadline deadline;
  };

  void EndOverdueLoans(const std::stop_token& stop);

  std::mutex mutex_;
  std::map<std::string, Loan, std::less<>> loans_;  // Guarded by mutex_.
  std::jthread collector_;  // Starts with the first loan. Last, so that it is stopped first.
};

}  // namespace colonnade
