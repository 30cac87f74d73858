#pragma once

#include <atomic>

#include "base/error.h"

namespace colonnade {

// Asks long work to stop. Thread-safe, and Cancel may be called from a signal handler.
class CancelToken {
 public:
  void Cancel() { cancelled_.store(true, std::memory_order_relaxed); }
  void Reset() { cancelled_.store(false, std::memory_order_relaxed); }
  bool cancelled() const { return cancelled_.load(std::memory_order_relaxed); }

  void ThrowIfCancelled() const {
    if (cancelled()) throw Error(ErrorCode::kCancelled, "Cancelled");
  }

 private:
  std::atomic<bool> cancelled_ = false;
};

}  // namespace colonnade
