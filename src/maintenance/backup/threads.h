#pragma once

#include <algorithm>
#include <cstddef>

#include "base/resources.h"

namespace colonnade::maintenance {

// More than there are cores, since each spends much of its time waiting for a sync. Each holds a
// few chunks, within the memory that a load would take.
inline size_t CopyingThreads(const Resources& resources) {
  constexpr size_t kThreadsPerCore = 4;
  constexpr size_t kBytesPerThread = size_t{8} << 20;
  return std::clamp<size_t>(resources.sort_bytes() / kBytesPerThread, 1,
                            kThreadsPerCore * resources.pool.threads());
}

}  // namespace colonnade::maintenance
