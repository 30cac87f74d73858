#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/cancel.h"
#include "tables/managed/managed_table.h"
#include "tables/managed/row_id_set.h"
#include "tables/managed/segment_rewriter.h"

namespace colonnade {

// The next state of a managed table. While it lives nothing else changes the table, and readers go
// on. Use it on one thread, and make the drafts of several tables in the order of their ids.
class ManagedDraft {
 public:
  // Waits for the table's turn. Throws kConflict if the table's revision is no longer `seen`'s.
  ManagedDraft(std::shared_ptr<ManagedTable> table, const SqlTable& seen,
               const CancelToken& cancel);

  const PartitionList& partitions() const { return edited_ ? *edited_ : state_.listed->partitions; }
  // It changes no rows. Clear or take those of a partition before it leaves the list.
  PartitionList& EditPartitions();

  // Removes rows, by their ids in the table's data. Call it before any other change.
  void Remove(const RowIdSet& rows);
  void Clear(const PartitionSet& partitions);
  // Clears them, and returns their rows as those of the partitions that `rename` gives.
  WrittenRows Take(const PartitionSet& partitions, const PartitionChange& rename);
  void Add(const WrittenRows& written);
  // Rewrites them in as few segments as can be, without masks.
  void Compact(const PartitionSet& partitions);
  // Rewrites each of these segments, whose ids ascend.
  void Renew(std::span<const SegmentId> segments);
  // Gives all rows other partition values, which have the types of `after`'s.
  void Repartition(const SqlTable& after, const PartitionChange& change);
  // `convert` makes rows of the new data columns from rows of the old. Without it the old must be
  // the first of the new, and only a new index rewrites anything.
  void Redefine(std::shared_ptr<const SqlTable> table,
                const std::function<Batch(const Batch&)>& convert);

  // Each commits in one write, along with `batch`. A draft is committed at most once.
  void Commit(WriteBatch batch = {});
  static void CommitAll(std::span<ManagedDraft* const> drafts, WriteBatch batch = {});

 private:
  using Replacement =
      std::function<HeldSegments(const PartitionValues& key, const HeldSegment&, size_t place)>;

  // `calls` may run at once.
  SegmentRewriter Rewriter(size_t calls = 1) const;
  size_t threads() const { return table_->resources_.pool.threads(); }
  bool IsShared(const PartitionValues& key) const {
    return key.size() < definition_->partition_columns;
  }
  // Replaces each segment, on several threads. Its place is its part's in the table's data.
  void ReplaceEach(const Replacement& replace);
  // The live rows that a shared segment has of these partitions.
  std::vector<uint32_t> RowsIn(const HeldSegment& shared, const PartitionSet& partitions) const;
  void Append(const PartitionValues& key, const HeldSegments& segments);
  void ShareSmallSegments();

  const std::shared_ptr<ManagedTable> table_;
  const CancelToken& cancel_;
  std::unique_lock<std::timed_mutex> turn_;
  std::unique_ptr<Latch::Hold> peers_turn_;
  std::shared_ptr<const SqlTable> definition_;
  ManagedTable::State state_;
  std::optional<PartitionList> edited_;  // In place of the state's.
};

}  // namespace colonnade
