#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace colonnade {

// Nanoseconds since 1970. Passed in, so that tests decide when cells expire.
using Clock = std::function<int64_t()>;

inline int64_t SystemNanos() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace colonnade
