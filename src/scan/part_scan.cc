#include "scan/part_scan.h"

#include <algorithm>
#include <ranges>

#include "columns/row_mask.h"

namespace colonnade {

PartScan::PartScan(const ScanSource& source, const TablePart& part)
    : columns_(*source.table, part),
      counters_(source.counters.get()),
      reader_(std::make_unique<BatchReader>(columns_)) {
  if (source.filter) filters_.push_back(PartFilter::Make(source.filter, columns_));
}

void PartScan::Start(std::span<const RowRange> ranges) {
  ranges_ = ranges;
  next_row_ = 0;
}

void PartScan::Tighten(const ExprPtr& condition) {
  std::erase_if(filters_, [this](const auto& filter) { return filter.get() == condition_; });
  std::unique_ptr<PartFilter> made = PartFilter::Make(condition, columns_);
  condition_ = made.get();
  // A threshold rejects nearly every row, so it goes first unless it is slow to test.
  if (made->Cost() > 1) {
    Add(std::move(made));
  } else {
    filters_.insert(filters_.begin(), std::move(made));
    judged_block_ = SIZE_MAX;
  }
}

void PartScan::Add(std::unique_ptr<PartFilter> filter) {
  const auto dearer = [&](const auto& other) { return other->Cost() >= filter->Cost(); };
  const auto place = std::ranges::find_if(filters_, dearer);
  filters_.insert(place, std::move(filter));
  judged_block_ = SIZE_MAX;
}

bool PartScan::SkipsBlock(size_t block) const {
  return std::ranges::any_of(filters_, [block](const auto& filter) {
    return filter->Judge(block) == PartFilter::Verdict::kNone;
  });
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
      // The next batch's bits follow, and too little is read for the hardware to fetch ahead.
      for (size_t word = 0; word < Selection::kWords; word += 8) {
        __builtin_prefetch(masked + Selection::kWords + word);
      }
    }
    reader_->MoveTo(batch, rows);
    const size_t read = reader_->size();
    for (const auto& filter : filters_) {
      if (reader_->size() > 0) filter->Apply(*reader_);
    }
    if (counters_ != nullptr) {
      counters_->rows_read += read;
      counters_->rows_passed += reader_->size();
    }
    if (reader_->size() > 0) return reader_.get();
  }
  return nullptr;
}

size_t EstimateRows(const ScanSource& source) {
  // Preparing a part costs more than reading several of its batches.
  constexpr size_t kPieces = 3;
  constexpr size_t kBatchesPerPiece = 4;
  if (!source.filter) return source.table->LiveRows();
  const std::vector<Piece> pieces = SplitIntoPieces(source, kMaxSegmentRows);
  if (pieces.empty()) return 0;
  size_t total = 0;
  for (const Piece& piece : pieces) total += piece.rows;
  size_t seen = 0;
  size_t passed = 1;
  for (size_t i = 0; i < pieces.size(); i += CeilDiv(pieces.size(), kPieces)) {
    const RowRange& range = pieces[i].ranges.front();
    const size_t stride = std::max((range.end - range.begin) / kBatchesPerPiece, 4 * kBatchRows);
    std::vector<RowRange> samples;
    for (size_t row = range.begin; row < range.end; row += stride / kBatchRows * kBatchRows) {
      samples.push_back({row, std::min(range.end, row + kBatchRows)});
      seen += samples.back().end - row;
    }
    PartScan scan({source.table, source.filter}, *pieces[i].part);
    scan.Start(samples);
    while (const BatchReader* rows = scan.Next()) passed += rows->size();
  }
  return std::min(total, total * passed / seen);
}

}  // namespace colonnade
