#pragma once

// What work may use when the user has not said, which is written as 0.

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <thread>

namespace colonnade {

inline size_t ThreadsOrDefault(size_t threads) {
  return threads != 0 ? threads : std::max(std::thread::hardware_concurrency(), 1U);
}

inline size_t MemoryOrDefault(size_t bytes) {
  if (bytes != 0) return bytes;
  return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(sysconf(_SC_PAGESIZE)) /
         2;
}

}  // namespace colonnade
