#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "mirror/mirror.h"

namespace colonnade {

// Holds the open mirrors, and in the background catches them up, merges and saves them, and trims
// their change logs. None of that changes an answer. Thread-safe.
//
// The mirrors of one wide table must be added together, or changes that one needs may be trimmed.
class MirrorKeeper {
 public:
  // With peers the logs are theirs too, and so are left alone.
  explicit MirrorKeeper(bool has_peers);
  // Saves the mirrors, so that the next process starts where this one stopped.
  ~MirrorKeeper();

  void Add(std::map<TableId, std::shared_ptr<Mirror>> mirrors);
  // Returns nullptr if there is none.
  std::shared_ptr<Mirror> Find(TableId id) const;
  void Remove(TableId id);

  bool DiscardDamaged();
  // Returns when no background work is due.
  void Settle(const CancelToken& cancel);

 private:
  std::vector<std::shared_ptr<Mirror>> All() const;
  // Runs `task` on each mirror, again and again, until the keeper closes.
  void Repeat(const std::function<void(Mirror&)>& task, const std::function<void()>& after_round);
  void SaveAndTrim();

  const bool has_peers_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  std::map<TableId, std::shared_ptr<Mirror>> mirrors_;  // Guarded by mutex_.
  CancelToken closing_;
  // Background rounds share it, and Settle takes it whole.
  std::shared_mutex rounds_mutex_;
  // A large merge takes seconds, during which small runs must still be merged.
  std::thread small_work_;
  std::thread large_merges_;
};

}  // namespace colonnade
