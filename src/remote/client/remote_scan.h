#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <string_view>

#include "colonnade/table.h"
#include "remote/client/pool.h"

namespace colonnade::remote {

// How much a program lately read of each scan of a table. A first page of that size takes one round
// trip, and wastes little. Thread-safe, though a note may be lost.
class ScanLengths {
 public:
  size_t first_page_bytes() const { return recent_most_ * 9 / 8; }
  void Note(size_t bytes_read) {
    recent_most_ = std::max(std::min(bytes_read, kMostBytes), recent_most_ * 15 / 16);
  }

 private:
  static constexpr size_t kMostBytes = 128 << 10;

  std::atomic<size_t> recent_most_ = 16 << 10;
};

// The cursor keeps one connection to itself until it has its last page.
std::shared_ptr<CellCursor> OpenRemoteScan(Pool& pool, std::string_view table,
                                           const ScanOptions& options,
                                           std::shared_ptr<ScanLengths> lengths);

}  // namespace colonnade::remote
