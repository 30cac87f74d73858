#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "base/resources.h"
#include "manifest/rewriting.h"
#include "tables/managed/partitions.h"

namespace colonnade {

// Cuts a table's rows into own and shared segments. The rows of a new partition wait until it shows
// whether that is one of many small ones. A partition's rows keep their order.
class PartitionCutter {
 public:
  static constexpr uint32_t kShared = UINT32_MAX;
  struct Filled {
    uint32_t partition;  // Its place in Partitions(), or kShared.
    SegmentWriter writer;
  };

  PartitionCutter(const SqlTable& table, const Resources& resources);

  // These add the writers that are ready to `filled`. The caller finishes them, on any thread.
  void Append(Batch rows, std::vector<Filled>& filled);
  void Finish(std::vector<Filled>& filled);

  std::vector<PartitionValues> Partitions() const { return numbers_.Values(); }

 private:
  struct Partition {
    bool has_own_segments = false;
    size_t waiting_rows = 0;
  };
  struct Waiting {
    Batch rows;
    std::vector<uint32_t> partition_of;
  };

  // Settles which of the undecided get their own segments. Returns by number the rank of each
  // other.
  std::vector<uint32_t> Decide();
  void Release(std::vector<Filled>& filled);
  void Feed(uint32_t partition, Batch rows, std::vector<Filled>& filled);
  void CutFrom(size_t min_bytes, std::vector<Filled>& filled);

  const std::vector<Type> types_;
  const size_t data_columns_;
  const std::vector<size_t> indexed_columns_;
  const Resources& resources_;
  PartitionNumbers numbers_;
  std::vector<Partition> partitions_;

  std::vector<Waiting> waiting_;
  size_t waiting_rows_ = 0;
  size_t waiting_bytes_ = 0;
  std::vector<uint32_t> undecided_;  // Those with rows that wait, and no segments of their own.

  std::map<uint32_t, SegmentCutter> cutters_;
  size_t held_bytes_ = 0;  // By cutters_.
};

}  // namespace colonnade
