#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace colonnade {

// With small pages, a large array is slow to fault in, and random access to it waits mostly for
// address translation. Does nothing for a small one.
inline void AdviseHugePages(void* start, size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) {
    ::madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
}

}  // namespace colonnade
