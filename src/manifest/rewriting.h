#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "columns/segment_writer.h"
#include "manifest/segment_folder.h"
#include "scan/row_scan.h"

namespace colonnade {

// Cuts a stream of rows into segments, each as large as the format and `max_bytes` of memory allow.
class SegmentCutter {
 public:
  SegmentCutter(std::span<const Type> types, std::optional<size_t> unique_column, size_t max_bytes,
                std::span<const size_t> indexed_columns = {});

  // Returns the writers that the rows filled. The caller finishes them, on any thread.
  std::vector<SegmentWriter> Append(const Batch& rows);
  // Returns the writer in progress, if it has a row.
  std::optional<SegmentWriter> Cut();
  size_t bytes() const { return writer_ ? writer_->bytes() : 0; }

 private:
  std::span<const Type> types_;
  std::optional<size_t> unique_column_;
  std::span<const size_t> indexed_columns_;
  size_t max_bytes_;
  std::optional<SegmentWriter> writer_;
};

// Stores all the rows that `next` yields.
std::vector<std::shared_ptr<StoredSegment>> WriteSegments(
    const std::function<std::optional<Batch>()>& next, SegmentCutter cutter, SegmentFolder& folder);

// Every stored column of the live rows of `parts`, in order, read on the caller's thread.
std::unique_ptr<BatchSource> ReadParts(std::span<const Type> types, std::vector<TablePart> parts);

}  // namespace colonnade
