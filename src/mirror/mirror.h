#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "base/resources.h"
#include "cells/wide_table.h"
#include "manifest/manifest.h"
#include "mirror/layout.h"
#include "mirror/run.h"
#include "mirror/state.h"

namespace colonnade {

// A wide table's newest cells, typed by a SQL mapping and kept as segments. Thread-safe.
//
// Writes do not wait for it. A reader brings it up to its own snapshot: each row that changed since
// has its old place masked and its new state appended in a small run. It is never the only copy,
// so whatever is doubtful is rebuilt from the cells.
class Mirror {
 public:
  // Holds the mirror still from before a snapshot is taken until it has been read at it, as it
  // cannot go back in time.
  using Lock = std::unique_lock<std::timed_mutex>;

  // It is saved in `store`, which no peer may have open.
  Mirror(TableId id, std::shared_ptr<WideTable> source, MirrorLayout layout, Store& store,
         SegmentFolder& folder, Resources& resources);

  const std::shared_ptr<WideTable>& source() const { return source_; }
  const MirrorLayout& layout() const { return layout_; }

  Lock LockForRead(const CancelToken& cancel);
  std::shared_ptr<const TableData> Read(const Lock& lock,
                                        const std::shared_ptr<const Snapshot>& snapshot,
                                        const CancelToken& cancel);
  // Just the rows of the ascending `keys`, from the cells. Needs no lock and no mirror.
  std::shared_ptr<const TableData> ReadKeys(std::span<const std::string_view> keys,
                                            std::shared_ptr<const Snapshot> snapshot) const;

  // Catches up with the latest writes, if that takes no rebuild.
  void CatchUp(const CancelToken& cancel);
  // Makes one merge that is due, of at most `max_rows`, and returns whether there was one.
  bool Merge(size_t max_rows, const CancelToken& cancel);
  // Whether merges have been put off for so long that queries or the disk suffer.
  bool IsFarBehind();
  // Commits the present state, if it differs from the saved one.
  void Save();

  // The change log must keep what follows this position. Nothing if the mirror needs no log.
  std::optional<Position> NeedsChangesAfter() const;
  bool DiscardIfDamaged();
  // Removes what is saved, and saves nothing more. For a table that is dropped.
  void Retire();

 private:
  void LoadOnce();
  void Publish(std::optional<MirrorState> state);
  // Returns false if only a rebuild can reach the snapshot.
  bool Advance(const std::shared_ptr<const Snapshot>& snapshot, const CancelToken& cancel);
  void Refresh(MirrorState& state, std::vector<std::string_view> keys,
               const std::shared_ptr<const Snapshot>& snapshot, const CancelToken& cancel);
  void Rebuild(const std::shared_ptr<const Snapshot>& snapshot, const CancelToken& cancel);
  void AddRun(MirrorState& state, std::span<const Run> pieces);
  void Replace(MirrorState& state, std::span<const Run> inputs, Run merged);

  static constexpr Position kNeedsNoLog = UINT64_MAX;

  const std::shared_ptr<WideTable> source_;
  const MirrorLayout layout_;
  Resources& resources_;
  const RunBuilder builder_;
  std::atomic<Position> needs_changes_after_ = 0;

  // Taken before mutex_, and held across the disk writes that mutex_ must not wait for.
  std::mutex save_mutex_;
  Manifest manifest_;           // Guarded by save_mutex_, once loaded_ is set.
  uint64_t saved_version_ = 0;  // Guarded by save_mutex_.

  // Guards all that follows.
  std::timed_mutex mutex_;
  bool loaded_ = false;
  bool retired_ = false;
  std::optional<MirrorState> state_;
  std::shared_ptr<const TableData> data_;  // Of state_.
  uint64_t version_ = 0;                   // Counts changes to state_'s rows.
  uint64_t last_run_id_ = 0;
  std::set<uint64_t> merging_;  // Run ids.
};

}  // namespace colonnade
