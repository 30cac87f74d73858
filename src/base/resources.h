#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <utility>

#include "base/clock.h"
#include "base/thread_pool.h"

namespace colonnade {

// What the layers of one open database share. The memory setting is divided here and nowhere
// else. The shares leave a tenth for code, stacks and the allocator.
struct Resources {
  Resources(size_t threads, size_t memory, std::filesystem::path temp, Clock now = SystemNanos)
      : pool(threads), memory_bytes(memory), temp_dir(std::move(temp)), clock(std::move(now)) {}

  // The store's caches and write buffers.
  size_t store_bytes() const { return memory_bytes / 5; }
  // One load's sort buffers.
  size_t sort_bytes() const { return memory_bytes / 4; }
  // Segments being built, over all threads of one build.
  size_t segment_bytes() const { return memory_bytes / 5; }
  // One query's groups, joins and sorts.
  size_t query_bytes() const { return memory_bytes / 4; }
  // All the queries in DuckDB. A join cannot spill in much less than this floor for each thread.
  size_t duck_bytes() const {
    constexpr size_t kFloor = size_t{64} << 20;
    return std::clamp(kFloor * pool.threads(), query_bytes(), memory_bytes / 2);
  }

  ThreadPool pool;
  const size_t memory_bytes;
  // For spilled data. Exists, and is emptied whenever the database opens.
  const std::filesystem::path temp_dir;
  const Clock clock;
};

}  // namespace colonnade
