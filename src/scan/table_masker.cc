#include "scan/table_masker.h"

#include <algorithm>
#include <atomic>

#include "columns/row_mask.h"

namespace colonnade {

// Starts with every row of a part masked. Threads may keep rows of different blocks at once.
class TableMasker::MaskBuilder {
 public:
  void Keep(size_t batch, const Selection& rows, size_t count) {
    std::transform(rows.words(), rows.words() + Selection::kWords, &WordOf(batch * kBatchRows),
                   std::bit_not());
    count_.fetch_add(count, std::memory_order_relaxed);
  }

  void Keep(std::span<const uint32_t> rows) {
    for (const uint32_t row : rows) WordOf(row) &= ~(uint64_t{1} << row % 64);
    count_.fetch_add(rows.size(), std::memory_order_relaxed);
  }

  size_t kept() const { return count_; }

  std::shared_ptr<const RowMask> Finish(size_t rows) const {
    if (count_ == rows) return nullptr;
    RowMask::Blocks blocks;
    for (size_t i = 0; i < blocks.size(); ++i) blocks[i] = kept_[i] ? kept_[i] : Full();
    return std::make_shared<const RowMask>(std::move(blocks), rows - count_);
  }

 private:
  uint64_t& WordOf(size_t row) {
    std::shared_ptr<RowMask::BlockBits>& bits = kept_[row / kBlockRows];
    if (!bits) bits = std::make_shared<RowMask::BlockBits>(*Full());
    return (*bits)[row % kBlockRows / 64];
  }

  static const std::shared_ptr<const RowMask::BlockBits>& Full() {
    static const std::shared_ptr<const RowMask::BlockBits> kFull = [] {
      auto bits = std::make_shared<RowMask::BlockBits>();
      bits->fill(~uint64_t{0});
      return bits;
    }();
    return kFull;
  }

  std::array<std::shared_ptr<RowMask::BlockBits>, kMaxSegmentBlocks> kept_;
  std::atomic<size_t> count_ = 0;
};

TableMasker::TableMasker(const ScanSource& source)
    : source_(source), masks_(source.table->parts.size()) {}

TableMasker::~TableMasker() = default;

TableMasker::MaskBuilder& TableMasker::MaskOf(const TablePart& part) {
  return masks_[&part - source_.table->parts.data()];
}

void TableMasker::KeepScanned(const std::function<void(PartScan&)>& add_filters,
                              const ScanContext& context) {
  // Pieces are cut at blocks.
  const std::vector<Piece> pieces = SplitForThreads(source_, context.threads);
  const auto mask_piece = [&](size_t index, size_t /*worker*/) {
    const Piece& piece = pieces[index];
    PartScan scan(source_, *piece.part);
    if (scan.SkipsAll()) return;
    add_filters(scan);
    scan.Start(piece.ranges);
    while (const BatchReader* rows = scan.Next()) {
      context.cancel.ThrowIfCancelled();
      MaskOf(*piece.part).Keep(rows->batch(), rows->selection(), rows->size());
    }
  };
  context.pool.ForEach(pieces.size(), UsefulThreads(pieces, context.threads), mask_piece);
}

void TableMasker::Keep(const TablePart& part, std::span<const uint32_t> rows) {
  MaskOf(part).Keep(rows);
}

std::shared_ptr<const TableData> TableMasker::Finish() const {
  const std::vector<TablePart>& parts = source_.table->parts;
  auto table = std::make_shared<TableData>(*source_.table);
  table->parts.clear();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (masks_[i].kept() == 0) continue;
    table->parts.emplace_back(parts[i]).mask = masks_[i].Finish(parts[i].segment->rows());
  }
  return table;
}

}  // namespace colonnade
