#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/mutation.h"
#include "colonnade/read.h"
#include "store/write_batch.h"

namespace colonnade {

class CancelToken;
class Peers;

// A point in a store's commit order. It may be compared, and means nothing else. To outlive a
// crash it must be saved in the store, or after a Sync.
using Position = uint64_t;

// A fixed view of every space, holding all writes that returned before it was taken. Thread-safe.
class Snapshot {
 public:
  virtual ~Snapshot() = default;

  virtual Position position() const = 0;
  // The store's time when it was taken, in nanoseconds. Reads judge expiry by it.
  virtual int64_t now() const = 0;
};

struct KeyValue {
  std::string_view key;
  std::string_view value;
};

// Views last until the next call.
class KeyValueStream {
 public:
  virtual ~KeyValueStream() = default;

  // Returns nullptr at the end, and ever after.
  virtual const KeyValue* Next() = 0;
};

// Walks a range of one space.
class StoreCursor : public KeyValueStream {
 public:
  // Jumps to the range's first entry at or after `key` and returns it. Forward cursors only.
  virtual const KeyValue* Seek(std::string_view key) = 0;
};

// Streams changed keys, in no order and perhaps with repeats. A view lasts until the next call.
class ChangeCursor {
 public:
  virtual ~ChangeCursor() = default;

  virtual std::optional<std::string_view> Next() = 0;
};

// Writes of any size that become visible at once. Dropping it uncommitted changes nothing.
class StagedCommit {
 public:
  virtual ~StagedCommit() = default;

  // Stages what `fill` writes. Thread-safe. Within a space, one part's keys must strictly ascend,
  // and the key ranges of different parts must not overlap.
  virtual void AddPart(const std::function<void(WriteSink&)>& fill) = 0;
  // Says that this commit does not list its keys, so `log` cannot answer across it.
  virtual void BreakLog(SpaceId log) = 0;
  // Synced.
  virtual void Commit() = 0;
};

// Frees space in the background. Given a value and a time that no present or future reader
// precedes, returns a smaller value to keep instead, an empty one to drop the entry, or nullopt
// to leave it. Called from any thread. Snapshots see its effects.
using Pruner = std::function<std::optional<std::string>(std::string_view value, int64_t time)>;

struct SizeEstimate {
  uint64_t entries = 0;
  uint64_t bytes = 0;
};

// Ordered keys in separate spaces, with atomic writes, snapshots and change logs. Thread-safe;
// its cursors are not. It must outlive all that it returns, and a snapshot must outlive the cursors
// that read at it. A null snapshot means the latest state. Failures throw kIo or kDamaged.
//
// If it has peers, a snapshot may expire. And without one, only Get is sure to show nothing that is
// uncommitted, so the other reads are for writers, who hold a latch or Expect what they read.
class Store {
 public:
  // Always exists, and is neither listed nor dropped: the place to record what other spaces hold.
  static constexpr SpaceId kRootSpace = 1;

  virtual ~Store() = default;

  // nullptr if no other process can have it open.
  virtual Peers* peers() const { return nullptr; }

  // Returns an empty space. It is durable once any later synced write is, and from then on its id
  // is never given out again.
  virtual SpaceId CreateSpace() = 0;
  // Discards a space and frees its disk. Nobody may use it any more, even at an older snapshot.
  virtual void DropSpace(SpaceId space) = 0;
  virtual std::vector<SpaceId> ListSpaces() const = 0;

  // Returns the first of `count` consecutive nanoseconds, at the clock's time or later. They
  // follow all that were reserved before the latest write, across restarts too, or since.
  virtual int64_t ReserveTime(int64_t count) = 0;
  // A reserved time that no peer is given too.
  virtual int64_t NewId() { return ReserveTime(1); }

  virtual std::shared_ptr<const Snapshot> TakeSnapshot() = 0;

  virtual std::optional<std::string> Get(SpaceId space, std::string_view key,
                                         const Snapshot* snapshot = nullptr) const = 0;
  // Calls `found` for each key that exists, in order. `keys` must ascend.
  using Found = std::function<void(size_t index, std::string_view value)>;
  virtual void MultiGet(SpaceId space, std::span<const std::string_view> keys,
                        const Snapshot* snapshot, const Found& found) const = 0;
  // The same of the latest state, for a pass over many keys: it leaves the cache to others.
  virtual void MultiGetOnce(SpaceId space, std::span<const std::string_view> keys,
                            const Found& found) const {
    MultiGet(space, keys, nullptr, found);
  }
  // One key as MultiGet reads it, and empty if it is absent.
  std::string Peek(SpaceId space, std::string_view key) const;

  struct ScanOptions {
    Direction direction = Direction::kForward;
    // For one pass over much data: reads ahead, and leaves the cache to others.
    bool one_pass = false;
  };
  virtual std::unique_ptr<StoreCursor> Scan(SpaceId space, const KeyRange& range,
                                            const Snapshot* snapshot,
                                            ScanOptions options) const = 0;
  std::unique_ptr<StoreCursor> Scan(SpaceId space, const KeyRange& range = {},
                                    const Snapshot* snapshot = nullptr) const {
    return Scan(space, range, snapshot, ScanOptions());
  }

  // Returns false, having changed nothing, if one of the batch's conditions fails.
  virtual bool Write(const WriteBatch& batch, Durability durability = Durability::kSynced) = 0;
  // Likewise, but throws kConflict.
  void Commit(const WriteBatch& batch, Durability durability = Durability::kSynced);
  // Makes every write so far durable.
  virtual void Sync() = 0;
  virtual std::unique_ptr<StagedCommit> Stage() = 0;

  // A change log is a space that is used for nothing else. It records only while started, which
  // is a stored state. Starting or stopping it twice does nothing.
  virtual void StartLog(SpaceId log) = 0;
  virtual void StopLog(SpaceId log) = 0;
  // Returns the keys recorded after `from` and up to `to`, or nullptr if the log cannot tell
  // because it was stopped, trimmed or broken in between.
  virtual std::unique_ptr<ChangeCursor> Changes(SpaceId log, Position from,
                                                const Snapshot& to) const = 0;
  // Forgets the changes at or before `position`. Snapshots already taken still see them.
  virtual void TrimLog(SpaceId log, Position position) = 0;

  // Replaces the space's pruner. An empty function removes it.
  virtual void SetPruner(SpaceId space, Pruner pruner) = 0;
  // Rewrites the space compactly, pruning it, and waits for that.
  virtual void Compact(SpaceId space) = 0;
  // Checks all that the store keeps against its own checksums, past any cache. Throws kDamaged.
  virtual void Verify(const CancelToken& cancel) = 0;

  // Overwritten entries may count more than once.
  virtual SizeEstimate EstimateSize(SpaceId space) const = 0;
  // Returns fewer than `parts` ascending, non-empty keys that cut the space into similar shares.
  virtual std::vector<std::string> SplitKeys(SpaceId space, size_t parts) const = 0;
};

}  // namespace colonnade
