#include "store/shared_syncs.h"

namespace colonnade {

void SharedSyncs::Await() {
  const uint64_t wanted = writes_;
  if (wanted == 0) return;
  std::unique_lock lock(mutex_);
  const bool covered = covered_writes_ >= wanted;
  if (!covered && ++gathered_ == 1) return Lead(lock);
  const std::shared_future<void> shared = covered ? latest_ : next_;
  const bool is_last = !covered && gathered_ == expected_;
  lock.unlock();
  if (is_last) all_gathered_.notify_one();
  shared.get();
}

void SharedSyncs::Lead(std::unique_lock<std::mutex>& lock) {
  std::promise<void> done;
  next_ = done.get_future();
  if (const std::shared_future<void> previous = latest_; previous.valid()) {
    lock.unlock();
    previous.wait();
    lock.lock();
  }
  all_gathered_.wait_until(lock, gather_until_, [&] { return gathered_ >= expected_; });
  const size_t callers = std::exchange(gathered_, 0);
  latest_ = std::exchange(next_, {});
  covered_writes_ = writes_;
  lock.unlock();

  const Time start = Time::clock::now();
  try {
    sync_();
  } catch (...) {
    lock.lock();
    covered_writes_ = 0;  // So that a later caller tries again.
    done.set_exception(std::current_exception());
    throw;
  }
  const Time end = Time::clock::now();
  lock.lock();
  expected_ = callers + gathered_;
  gather_until_ = end + (end - start) / 3;
  lock.unlock();
  done.set_value();
}

}  // namespace colonnade
