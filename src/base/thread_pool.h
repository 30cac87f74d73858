#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace colonnade {

// Spreads loops over threads. Thread-safe. The caller always works too, so loops may nest and a
// busy pool delays nobody.
class ThreadPool {
 public:
  // `worker` is below the loop's thread count, and no two concurrent calls share it.
  using Body = std::function<void(size_t index, size_t worker)>;

  explicit ThreadPool(size_t threads);
  ~ThreadPool();

  size_t threads() const { return helpers_.size() + 1; }

  // Calls `body` for each index below `count`, starting them in order, on at most `max_threads`
  // threads. The first exception stops further calls and is rethrown once all have returned.
  void ForEach(size_t count, size_t max_threads, const Body& body);
  void ForEach(size_t count, const Body& body) { ForEach(count, threads(), body); }

 private:
  struct Loop;
  void Help();

  std::mutex mutex_;
  std::condition_variable work_offered_;
  std::condition_variable helper_left_;
  std::deque<Loop*> offers_;  // One for each helper wanted. Guarded by mutex_.
  bool stopping_ = false;     // Guarded by mutex_.
  std::vector<std::jthread> helpers_;
};

}  // namespace colonnade
