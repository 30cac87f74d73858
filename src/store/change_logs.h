#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "store/store.h"

namespace colonnade {

// Change logs for a store that has none of its own, kept as ordinary entries. A log's space holds:
//
//   key                            value
//   (empty)                        floor: 8 bytes. Present only while the log is started.
//   position: 8, piece: 4 bytes    the keys of one commit, each after its varint length
//
// Numbers are big-endian. The log is complete after its floor. Trimming deletes only at or below
// the floor and reading seeks only above it, so no read ever steps over a tombstone.
class ChangeLogs {
 public:
  // `opened_at` is the store's position before any write of this process.
  ChangeLogs(Store& store, Position opened_at) : store_(store), opened_at_(opened_at) {}

  // These add to the commit that is about to take `position`. The caller must keep out all other
  // commits until that one is done.
  void Start(SpaceId log, Position position, const std::function<void(WriteBatch)>& commit);
  void Break(SpaceId log, Position position, WriteSink& commit);
  void Append(SpaceId log, Position position, uint32_t piece, std::string_view sized_keys,
              WriteSink& commit);

  // The rest are thread-safe, and as in Store.
  bool IsStarted(SpaceId log) const;
  void Stop(SpaceId log);
  void Trim(SpaceId log, Position position);
  std::unique_ptr<ChangeCursor> Changes(SpaceId log, Position from, const Snapshot& to) const;
  void Forget(SpaceId log);

 private:
  struct State {
    bool started = false;
    // The log was started, and nothing happened to it, after this position.
    Position quiet_after = 0;
    // Entries below this position are deleted already.
    Position swept_below = 0;
  };

  State& StateOf(SpaceId log) const;  // Requires mutex_.
  bool Touch(SpaceId log, Position position);
  void Sweep(SpaceId log, Position through);

  Store& store_;
  const Position opened_at_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<SpaceId, State> states_;  // Guarded by mutex_.
};

}  // namespace colonnade
