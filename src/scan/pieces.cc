#include "scan/pieces.h"

#include <algorithm>
#include <utility>

#include "columns/row_mask.h"
#include "columns/sorted_keys.h"
#include "scan/value_ranges.h"

namespace colonnade {
namespace {

constexpr size_t kPiecesPerThread = 3;

// The ranges of row keys that a filter allows.
class KeyPruner {
 public:
  explicit KeyPruner(const ScanSource& source) : order_(source.table->key_order) {
    if (!order_) return;
    ranges_ = RangesOf(source.filter, order_->table_column);
    as_integers_ = source.table->types[order_->table_column].is_integer();
    if (!ranges_ || !as_integers_) return;
    // Integers do not sort as their text does, so only single values can be looked up.
    for (ValueRange& range : *ranges_) {
      if (range.low != range.high) {
        ranges_.reset();
        return;
      }
      range.low = range.high = std::to_string(std::get<int64_t>(range.low));
    }
    std::ranges::sort(*ranges_, {}, &ValueRange::low);
  }

  std::vector<RowRange> RowsOf(const Segment& segment) const {
    if (!ranges_) return {{0, segment.rows()}};
    const SortedKeys keys(segment, order_->stored_column);
    // `007` is 7 too, so only a part without such spellings can be searched for an integer.
    if (as_integers_ && !keys.all_integers()) return {{0, segment.rows()}};
    const std::string first = keys.At(0);
    const std::string last = keys.At(segment.rows() - 1);
    std::vector<RowRange> rows;
    for (const ValueRange& range : *ranges_) {
      const auto* low = std::get_if<std::string>(&range.low);
      const auto* high = std::get_if<std::string>(&range.high);
      if ((low != nullptr && *low > last) || (high != nullptr && *high < first)) continue;
      const size_t begin = low != nullptr ? keys.LowerBound(*low) : 0;
      const size_t end = high != nullptr ? keys.LowerBound(*high + '\0') : segment.rows();
      if (begin < end) rows.push_back({begin, end});
    }
    return rows;
  }

 private:
  std::optional<KeyOrder> order_;
  std::optional<std::vector<ValueRange>> ranges_;
  bool as_integers_ = false;
};

}  // namespace

size_t TableData::LiveRows() const {
  size_t rows = 0;
  for (const TablePart& part : parts) {
    rows += part.segment->rows() - (part.mask ? part.mask->count() : 0);
  }
  return rows;
}

std::vector<Piece> SplitIntoPieces(const ScanSource& source, size_t piece_rows) {
  const KeyPruner pruner(source);
  std::vector<Piece> pieces;
  for (const TablePart& part : source.table->parts) {
    const size_t even_rows =
        CeilDiv(part.segment->rows(), CeilDiv(part.segment->rows(), piece_rows));
    const size_t stride = CeilDiv(even_rows, kBlockRows) * kBlockRows;
    for (RowRange range : pruner.RowsOf(*part.segment)) {
      while (range.begin < range.end) {
        if (pieces.empty() || pieces.back().part != &part ||
            pieces.back().ranges.back().begin / stride != range.begin / stride) {
          pieces.push_back({.part = &part});
        }
        const size_t end = std::min(range.end, (range.begin / stride + 1) * stride);
        pieces.back().ranges.push_back({range.begin, end});
        pieces.back().rows += end - std::exchange(range.begin, end);
      }
    }
  }
  return pieces;
}

std::vector<Piece> SplitForThreads(const ScanSource& source, size_t threads) {
  const size_t share =
      threads == 1 ? kMaxSegmentRows : source.table->LiveRows() / (threads * kPiecesPerThread);
  std::vector<Piece> pieces = SplitIntoPieces(source, std::max(share, 8 * kBlockRows));
  // Ending with the small ones lets the threads finish together.
  std::ranges::stable_sort(pieces, std::greater(), &Piece::rows);
  return pieces;
}

size_t UsefulThreads(const std::vector<Piece>& pieces, size_t threads) {
  size_t rows = 0;
  for (const Piece& piece : pieces) rows += piece.rows;
  return rows < 2 * kBlockRows ? 1 : std::min(threads, pieces.size());
}

}  // namespace colonnade
