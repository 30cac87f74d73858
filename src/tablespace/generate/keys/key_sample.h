#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tablespace/format/partition_map.h"
#include "types/vector.h"

namespace colonnade::tablespace::generate {

// An even sample of keys. It keeps the rows whose places have the lowest hashes, so it does not
// depend on the order in which they come. Thread-safe.
class KeySample {
 public:
  // Whether the row may be among those kept. Others need not be added.
  bool Wants(size_t source, uint64_t line) const {
    return RankOf(source, line) <= worst_rank_.load(std::memory_order_relaxed);
  }
  void Add(size_t source, std::span<const uint64_t> lines, const Vector& keys);

  // Up to `partitions` ranges that share out the sample, with some of it in each.
  PartitionMap Ranges(size_t partitions);

 private:
  static uint64_t RankOf(size_t source, uint64_t line) {
    uint64_t bits = (source << 40) + line;
    bits = (bits ^ bits >> 30) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ bits >> 27) * 0x94d0'49bb'1331'11eb;
    return bits ^ bits >> 31;
  }
  void Trim();

  std::atomic<uint64_t> worst_rank_ = UINT64_MAX;
  std::mutex mutex_;
  std::vector<std::pair<uint64_t, std::string>> ranked_;  // Guarded by mutex_.
};

}  // namespace colonnade::tablespace::generate
