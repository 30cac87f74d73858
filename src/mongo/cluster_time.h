#pragma once

#include <atomic>
#include <chrono>

#include "mongo/link.h"
#include "store/shared_syncs.h"
#include "store/store.h"

namespace colonnade::mongo {

// Positions are MongoDB's cluster times. A router knows only the times of the writes that it has
// passed on, so the shards are asked, by a note in each one's oplog. Thread-safe.
class ClusterTime {
 public:
  explicit ClusterTime(const Link& link) : link_(link) {}

  // At or after every write that was acknowledged to anyone before the call. Afterwards each shard
  // has written something after every position that this node knew before.
  Position Advance() {
    notes_.CountWrite();
    notes_.Await();
    return position_;
  }

  // Whether no shard can have elected a new primary since it was last asked. One that has just
  // been elected may not know yet all that a majority has, and its predecessor knows nothing new.
  bool PrimariesStand() const {
    constexpr std::chrono::seconds kLessThanAnElection(1);
    return std::chrono::steady_clock::now() < asked_at_.load() + kLessThanAnElection;
  }

 private:
  void Ask() {
    const auto start = std::chrono::steady_clock::now();
    const Bson reply = link_.RunAsAdmin(
        {{"appendOplogNote", 1}, {"data", One("colonnade", 1)}, {"writeConcern", Majority()}});
    position_ = static_cast<Position>(reply["operationTime"].Number());
    asked_at_ = start;
  }

  const Link& link_;
  std::atomic<Position> position_ = 0;
  std::atomic<std::chrono::steady_clock::time_point> asked_at_;
  SharedSyncs notes_{[this] { Ask(); }};
};

}  // namespace colonnade::mongo
