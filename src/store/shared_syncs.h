#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <future>
#include <mutex>
#include <utility>

namespace colonnade {

// Group commit: one sync runs while callers gather for the next, which the first of them leads.
// Each of the others sleeps once, and takes no lock on waking. Thread-safe.
//
// The writers that a sync releases tend to come straight back. If the next one began at once, they
// would just miss it, and every write would wait for two. So a leader waits for them, though for
// at most a third of a sync's time. A lone writer never waits.
class SharedSyncs {
 public:
  // `sync` makes durable all that was written before it began, or throws.
  explicit SharedSyncs(std::function<void()> sync) : sync_(std::move(sync)) {}

  // Call after each write.
  void CountWrite() { ++writes_; }
  // Returns once every write that has been counted is durable. Throws what that sync threw.
  void Await();

 private:
  using Time = std::chrono::steady_clock::time_point;

  void Lead(std::unique_lock<std::mutex>& lock);

  const std::function<void()> sync_;
  std::atomic<uint64_t> writes_ = 0;

  std::mutex mutex_;                 // Guards the rest.
  std::shared_future<void> latest_;  // It may still be running.
  uint64_t covered_writes_ = 0;      // By the latest.
  std::shared_future<void> next_;
  size_t gathered_ = 0;  // The callers of the next.
  size_t expected_ = 0;
  Time gather_until_;
  std::condition_variable all_gathered_;
};

}  // namespace colonnade
