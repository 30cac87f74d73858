#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "base/cancel.h"
#include "tables/managed/partitions.h"

namespace colonnade {

using HeldSegments = std::vector<HeldSegment>;

// Makes new segments from the live rows of a managed table's old ones. Thread-safe.
struct SegmentRewriter {
  // For segments under one key of SegmentsByPartition, where the new ones belong too.
  HeldSegments Rewrite(const PartitionValues& key, std::span<const HeldSegment> segments) const;
  // Makes shared segments of any.
  HeldSegments Share(const SegmentsByPartition& segments) const;
  // Keeps many small inserts from making as many segments.
  void MergeSmallTail(const PartitionValues& key, HeldSegments& segments) const;
  // Masks `rows`, and rewrites the segment once many are.
  HeldSegments Without(const PartitionValues& key, HeldSegment held,
                       std::span<const uint32_t> rows) const;

  const SqlTable& table;
  SegmentFolder& folder;
  const CancelToken& cancel;
  size_t memory_bytes;  // For each call.
  // If set, `convert` makes rows of `after` from those of `table`. Both have all their columns.
  const SqlTable* after = nullptr;
  std::function<Batch(Batch)> convert;
};

}  // namespace colonnade
