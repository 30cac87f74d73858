#include "manifest/rewriting.h"

#include <algorithm>
#include <utility>

namespace colonnade {
namespace {

// While large values are encoded they lie in the writer, in their block and in the segment.
constexpr size_t kPeakBytesPerByte = 3;
// Keeps a block's strings within its 32-bit offsets, however much memory there is.
constexpr size_t kMaxWriterBytes = size_t{512} << 20;

}  // namespace

SegmentCutter::SegmentCutter(std::span<const Type> types, std::optional<size_t> unique_column,
                             size_t max_bytes, std::span<const size_t> indexed_columns)
    : types_(types),
      unique_column_(unique_column),
      indexed_columns_(indexed_columns),
      max_bytes_(std::min(max_bytes / kPeakBytesPerByte, kMaxWriterBytes)) {}

std::vector<SegmentWriter> SegmentCutter::Append(const Batch& rows) {
  std::vector<SegmentWriter> full;
  for (size_t done = 0; done < rows.rows;) {
    if (!writer_) writer_.emplace(types_, unique_column_, indexed_columns_);
    const size_t count =
        std::min({kBatchRows, rows.rows - done, kMaxSegmentRows - writer_->rows()});
    writer_->Append(count == rows.rows ? rows : rows.Slice(done, count));
    done += count;
    if (writer_->rows() == kMaxSegmentRows || writer_->bytes() > max_bytes_) {
      full.push_back(*Cut());
    }
  }
  return full;
}

std::optional<SegmentWriter> SegmentCutter::Cut() { return std::exchange(writer_, std::nullopt); }

std::vector<std::shared_ptr<StoredSegment>> WriteSegments(
    const std::function<std::optional<Batch>()>& next, SegmentCutter cutter,
    SegmentFolder& folder) {
  std::vector<std::shared_ptr<StoredSegment>> stored;
  const auto add = [&](SegmentWriter& writer) {
    stored.push_back(
        folder.Add(folder.NewId(), std::move(writer).Finish(), SegmentFolder::Write::kWhenListed));
  };
  while (const std::optional<Batch> rows = next()) {
    for (SegmentWriter& full : cutter.Append(*rows)) add(full);
  }
  if (std::optional<SegmentWriter> last = cutter.Cut()) add(*last);
  return stored;
}

std::unique_ptr<BatchSource> ReadParts(std::span<const Type> types, std::vector<TablePart> parts) {
  std::vector<ExprPtr> columns;
  for (ColumnId i = 0; i < types.size(); ++i) columns.push_back(MakeColumn(i, types[i]));
  auto table =
      std::make_shared<const TableData>(std::vector(types.begin(), types.end()), std::move(parts));
  return ReadBatches(SharedScan::Open({std::move(table)}, std::move(columns)), types.size());
}

}  // namespace colonnade
