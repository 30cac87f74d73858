#include "base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <exception>

namespace colonnade {

struct ThreadPool::Loop {
  void Run(size_t worker) {
    try {
      for (size_t index = next++; index < count; index = next++) body(index, worker);
    } catch (...) {
      next = count;
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }

  const Body& body;
  size_t count;
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  size_t joined = 0;   // Guarded by the pool's mutex.
  size_t running = 0;  // Guarded by the pool's mutex.
};

ThreadPool::ThreadPool(size_t threads) {
  for (size_t i = 1; i < threads; ++i) helpers_.emplace_back([this] { Help(); });
}

ThreadPool::~ThreadPool() {
  const std::scoped_lock lock(mutex_);
  stopping_ = true;
  work_offered_.notify_all();
}

void ThreadPool::ForEach(size_t count, size_t max_threads, const Body& body) {
  Loop loop{.body = body, .count = count};
  const size_t workers = std::min({count, max_threads, threads()});
  if (workers > 1) {
    const std::scoped_lock lock(mutex_);
    offers_.insert(offers_.end(), workers - 1, &loop);
    work_offered_.notify_all();
  }
  loop.Run(0);
  if (workers > 1) {
    std::unique_lock lock(mutex_);
    std::erase(offers_, &loop);
    helper_left_.wait(lock, [&] { return loop.running == 0; });
  }
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void ThreadPool::Help() {
  std::unique_lock lock(mutex_);
  while (true) {
    work_offered_.wait(lock, [&] { return stopping_ || !offers_.empty(); });
    if (stopping_) return;
    Loop& loop = *offers_.front();
    offers_.pop_front();
    const size_t worker = ++loop.joined;
    ++loop.running;
    lock.unlock();
    loop.Run(worker);
    lock.lock();
    --loop.running;
    helper_left_.notify_all();
  }
}

}  // namespace colonnade
