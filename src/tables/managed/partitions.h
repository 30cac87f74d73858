#pragma once

// How a managed table holds its rows.
//
// A partition's own segments store the data columns. A scan pays for each segment, and a function
// for each dictionary, so many small partitions would be slow. Their rows go to shared segments,
// which store the partition columns too. A partition may have rows in both kinds.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "manifest/segment_folder.h"
#include "scan/table_data.h"
#include "tables/partition_values.h"
#include "tables/sql_table.h"

namespace colonnade {

// Fewer rows make a small segment. Zone maps find them in a shared one within a block or two.
inline constexpr size_t kSmallSegmentRows = kBlockRows;
// While no more partitions than this are small, each keeps to itself.
inline constexpr size_t kMaxSmallPartitions = 32;

using PartitionSet = std::set<PartitionValues>;
// With their locations, as in PartitionEntry. That of an unpartitioned table is empty.
using PartitionList = std::map<PartitionValues, std::string>;
using PartitionChange = std::function<PartitionValues(const PartitionValues&)>;

struct HeldSegment {
  // The columns that were added to the table after the segment was written read as NULL.
  TablePart AsPart(const SqlTable& table, const PartitionValues& partition) const;

  std::shared_ptr<StoredSegment> stored;
  std::shared_ptr<const RowMask> mask;  // May be nullptr.
};

// Oldest first. Those that store every column, as shared ones do, are under no values.
using SegmentsByPartition = std::map<PartitionValues, std::vector<HeldSegment>>;

// Rows on their way into a table.
struct WrittenRows {
  PartitionSet partitions;  // Perhaps with some that have no rows.
  SegmentsByPartition segments;
};

// The places of a shared segment's live rows in each of `wanted` that has any, ascending.
std::map<PartitionValues, std::vector<uint32_t>> FindSharedRows(const SqlTable& table,
                                                                const TablePart& shared,
                                                                const PartitionSet& wanted);

// Replaces the partition columns, which are the last of `rows`, by those of `after`.
Batch ChangePartitionValues(Batch rows, const SqlTable& after, const PartitionChange& change);

}  // namespace colonnade
