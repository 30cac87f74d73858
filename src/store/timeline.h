#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <mutex>
#include <utility>

#include "base/clock.h"

namespace colonnade {

// A clock that never runs backwards, and the times that readers still depend on. Thread-safe.
class Timeline {
 public:
  using Pin = std::list<int64_t>::const_iterator;

  explicit Timeline(Clock clock) : clock_(std::move(clock)) {}

  void AdvanceTo(int64_t time) {
    const std::lock_guard lock(mutex_);
    reserved_ = std::max(reserved_, time);
    latest_ = std::max(latest_, time);
  }

  // Likewise for a peer's time, unless this clock has reached it.
  void Witness(int64_t time) {
    const std::lock_guard lock(mutex_);
    if (time > latest_) reserved_ = latest_ = time;
  }

  // The greatest time given out so far.
  int64_t latest() const {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

  // Returns the first of `count` nanoseconds that follow all those reserved before.
  int64_t Reserve(int64_t count) {
    const std::lock_guard lock(mutex_);
    const int64_t first = std::max(Now(), reserved_ + 1);
    reserved_ = latest_ = first + count - 1;
    return first;
  }

  // Points at the present time, which holds back Horizon until it is unpinned.
  Pin PinNow() {
    const std::lock_guard lock(mutex_);
    return pinned_.insert(pinned_.end(), Now());
  }

  void Unpin(Pin pin) {
    const std::lock_guard lock(mutex_);
    pinned_.erase(pin);
  }

  // A time that no present or future pin precedes.
  int64_t Horizon() {
    const std::lock_guard lock(mutex_);
    return pinned_.empty() ? Now() : pinned_.front();
  }

 private:
  int64_t Now() { return latest_ = std::max(clock_(), latest_); }

  const Clock clock_;
  mutable std::mutex mutex_;
  int64_t latest_ = 0;         // Guarded by mutex_.
  int64_t reserved_ = 0;       // The last time reserved. Guarded by mutex_.
  std::list<int64_t> pinned_;  // Ascending. Guarded by mutex_.
};

}  // namespace colonnade
