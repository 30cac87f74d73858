#include "scan/part_scan.h"

#include <algorithm>
#include <ranges>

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
  in_order_ = {condition_.get(), filter_.get()};
  // A threshold rejects nearly every row, so it goes first unless it is slow to test.
  if (filter_ && filter_->Cost() < condition_->Cost() && condition_->Cost() > 1)
    std::swap(in_order_[0], in_order_[1]);
}

bool PartScan::SkipsBlock(size_t block) const {
  return (condition_ && condition_->Judge(block) == PartFilter::Verdict::kNone) ||
         (filter_ && filter_->Judge(block) == PartFilter::Verdict::kNone);
}

bool PartScan::SkipsAll() const {
  const auto blocks = std::views::iota(size_t{0}, CeilDiv(columns_.rows(), kBlockRows));
  return std::ranges::all_of(blocks, [&](size_t block) { return SkipsBlock(block); });
}

Selection PartScan::TakeBatch() {
  const size_t first = next_row_ / kBatchRows * kBatchRows;
  next_row_ = first + kBatchRows;
  if (ranges_.front().begin <= first && ranges_.front().end >= next_row_) {
    return Selection::Between(0, kBatchRows);
  }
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
    for (PartFilter* filter : in_order_) {
      if (filter != nullptr && reader_->size() > 0) filter->Apply(*reader_);
    }
    if (reader_->size() > 0) return reader_.get();
  }
  return nullptr;
}

}  // namespace colonnade
