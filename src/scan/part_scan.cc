#include "scan/part_scan.h"

#include <algorithm>

#include "columns/row_mask.h"

namespace colonnade {

PartScan::PartScan(const ScanSource& source, const TablePart& part)
    : columns_(*source.table, part),
      filter_(source.filter ? PartFilter::Make(source.filter, columns_) : nullptr),
      reader_(std::make_unique<BatchReader>(columns_)) {}

void PartScan::Start(std::span<const RowRange> ranges) {
  ranges_ = ranges;
  next_row_ = 0;
}

void PartScan::Tighten(const ExprPtr& condition) {
  condition_ = PartFilter::Make(condition, columns_);
  judged_block_ = SIZE_MAX;
}

bool PartScan::SkipsBlock(size_t block) const {
  return (condition_ && condition_->Judge(block) == PartFilter::Verdict::kNone) ||
         (filter_ && filter_->Judge(block) == PartFilter::Verdict::kNone);
}

Selection PartScan::TakeBatch() {
  const size_t first = next_row_ / kBatchRows * kBatchRows;
  next_row_ = first + kBatchRows;
  Selection rows;
  for (const RowRange& range : ranges_) {
    if (range.begin >= next_row_) break;
    rows.Add(Selection::Between(std::max(range.begin, first) - first, range.end - first));
  }
  return rows;
}

BatchReader* PartScan::Next() {
  while (!ranges_.empty()) {
    if (next_row_ >= ranges_.front().end) {
      ranges_ = ranges_.subspan(1);
      continue;
    }
    next_row_ = std::max(next_row_, ranges_.front().begin);
    const size_t block = next_row_ / kBlockRows;
    if (block != judged_block_ && SkipsBlock(block)) {
      next_row_ = (block + 1) * kBlockRows;
      continue;
    }
    judged_block_ = block;

    const size_t batch = next_row_ / kBatchRows;
    Selection rows = TakeBatch();
    const RowMask* mask = columns_.part().mask.get();
    if (const uint64_t* masked = mask != nullptr ? mask->BatchBits(batch) : nullptr) {
      rows.Remove(masked);
    }
    reader_->MoveTo(batch, rows);
    for (PartFilter* filter : {condition_.get(), filter_.get()}) {
      if (filter != nullptr && reader_->size() > 0) filter->Apply(*reader_);
    }
    if (reader_->size() > 0) return reader_.get();
  }
  return nullptr;
}

}  // namespace colonnade
