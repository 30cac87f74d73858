#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/thread_pool.h"
#include "store/store.h"

namespace colonnade::maintenance {

// Called by one thread at a time. May be empty.
using Progress = std::function<void(std::string_view stage, std::optional<double> fraction)>;

// One long pass over a database: its threads, its progress and its cancelling. The threads are its
// own, so that queries keep theirs. Thread-safe.
class Job {
 public:
  Job(size_t threads, const CancelToken& cancel, Progress progress)
      : pool_(threads), cancel_(cancel), progress_(std::move(progress)) {}

  ThreadPool& pool() { return pool_; }
  const CancelToken& cancel() const { return cancel_; }

  // Not while anything advances.
  void Begin(std::string stage, uint64_t expected_bytes);
  // Throws kCancelled.
  void Advance(uint64_t bytes);

  // Ascending ranges that cover a space: one if it is small, and else enough for every thread.
  std::vector<KeyRange> Share(const Store& store, SpaceId space) const;

 private:
  ThreadPool pool_;
  const CancelToken& cancel_;
  const Progress progress_;
  std::string stage_;
  uint64_t expected_bytes_ = 0;
  std::atomic<uint64_t> done_bytes_ = 0;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_report_;  // Guarded by mutex_.
};

}  // namespace colonnade::maintenance
