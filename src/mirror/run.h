#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "manifest/manifest.h"
#include "mirror/layout.h"

namespace colonnade {

struct MirrorPart {
  const Segment& segment() const { return *stored->segment(); }
  TablePart AsTablePart() const { return {stored->segment(), mask}; }

  std::shared_ptr<StoredSegment> stored;
  std::shared_ptr<const RowMask> mask;
  // No live row expires before this.
  int64_t next_expiry = NewestCursor::kNever;
};

// Segments whose keys ascend from the first to the last. A key is live in one run at most.
struct Run {
  size_t rows() const;
  size_t live_rows() const;

  std::vector<MirrorPart> parts;
  // Identifies the run while its masks change. Set by the mirror.
  uint64_t id = 0;
};

// Makes and changes the runs of one mirror. Thread-safe.
class RunBuilder {
 public:
  // Each call holds at most `max_bytes` of rows in memory.
  RunBuilder(const MirrorLayout& layout, SegmentFolder& folder, size_t max_bytes)
      : layout_(layout), folder_(folder), max_bytes_(max_bytes) {}

  Run FromRows(NewestCursor& rows, const CancelToken& cancel) const;
  // The live rows of `runs`.
  Run Merge(std::span<const Run> runs, const CancelToken& cancel) const;

  // Masks the rows that have the ascending `keys`.
  void MaskKeys(Run& run, std::span<const std::string_view> keys) const;
  // Returns the keys of the live rows that have expired by `now`, and moves next_expiry past it.
  std::vector<std::string> TakeExpired(MirrorPart& part, int64_t now) const;
  // The keys of the rows that are masked in `later`, a later state of `earlier`, and not in that.
  std::vector<std::string> KeysMaskedSince(const Run& earlier, const Run& later) const;

 private:
  Run Write(const std::function<std::optional<Batch>()>& next, const CancelToken& cancel) const;

  const MirrorLayout& layout_;
  SegmentFolder& folder_;
  size_t max_bytes_;
};

}  // namespace colonnade
