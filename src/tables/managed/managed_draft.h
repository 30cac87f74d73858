#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/cancel.h"
#include "tables/managed/managed_table.h"
#include "tables/managed/row_id_set.h"

namespace colonnade {

// The next state of a managed table. While it lives nothing else changes the table, and readers go
// on. Use it on one thread, and make the drafts of several tables in the order of their ids.
class ManagedDraft {
 public:
  // Waits for the table's turn. Throws kConflict if the table's revision is no longer `seen`'s.
  ManagedDraft(std::shared_ptr<ManagedTable> table, const SqlTable& seen,
               const CancelToken& cancel);

  Partitions& partitions() { return partitions_; }

  // Empties, or makes, the partitions that `written` has.
  void Clear(const Partitions& written);
  void Add(const Partitions& written);
  // Removes rows, by their ids in the table's data. Call it before any other change.
  void Remove(const RowIdSet& rows);
  // Rewrites a partition in as few segments as can be, without masks.
  void Compact(HeldPartition& partition);
  // `convert` makes rows of the new data columns from rows of the old. Without it the old must be
  // the first of the new, and only a new index rewrites anything.
  void Redefine(std::shared_ptr<const SqlTable> table,
                const std::function<Batch(const Batch&)>& convert);

  // Each commits in one write, along with `batch`. A draft is committed at most once.
  void Commit(WriteBatch batch = {});
  static void CommitAll(std::span<ManagedDraft* const> drafts, WriteBatch batch = {});

 private:
  using Segments = std::vector<HeldSegment>;

  // Keeps many small inserts from making as many segments.
  void MergeSmallTail(Segments& segments) const;
  // The live rows of `segments`, as new ones. `memory_share` divides the memory that it may use.
  Segments Rewritten(std::span<const HeldSegment> segments, size_t memory_share = 1) const;
  Segments Rewritten(std::span<const HeldSegment> segments, size_t memory_share,
                     std::span<const Type> types,
                     const std::function<Batch(const Batch&)>& convert) const;
  // Replaces each segment by what `replace` gives for it and its place, on several threads.
  void ReplaceEach(const std::function<Segments(const HeldSegment&, size_t place)>& replace);

  const std::shared_ptr<ManagedTable> table_;
  const CancelToken& cancel_;
  std::unique_lock<std::timed_mutex> turn_;
  std::unique_ptr<Latch::Hold> peers_turn_;
  std::shared_ptr<const SqlTable> definition_;
  std::vector<Type> stored_types_;
  std::vector<size_t> indexed_columns_;
  Partitions partitions_;
};

}  // namespace colonnade
