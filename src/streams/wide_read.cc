#include "streams/wide_read.h"

#include <algorithm>
#include <string>
#include <utility>

#include "filters/byte_test.h"
#include "scan/value_ranges.h"

namespace colonnade {
namespace {

// Enough to keep every thread busy although the pieces are uneven.
constexpr size_t kPiecesPerThread = 8;

KeyRange KeysOf(const ValueRange& range) {
  const auto* low = std::get_if<std::string>(&range.low);
  const auto* high = std::get_if<std::string>(&range.high);
  return {low != nullptr ? *low : "", high != nullptr ? KeyAfter(*high) : ""};
}

}  // namespace

std::vector<KeyRange> NamesWanted(const ExprPtr& filter, ColumnId column) {
  const auto values = RangesOf(filter, column);
  std::vector<KeyRange> names(values ? values->size() : 1);
  if (values) std::ranges::transform(*values, names.begin(), KeysOf);
  return names;
}

bool IsOneKey(const KeyRange& range) { return range.end == KeyAfter(range.begin); }

std::vector<KeyRange> WideRead::Pieces(std::vector<KeyRange> ranges) const {
  if (threads == 1 || std::ranges::all_of(ranges, IsOneKey)) return ranges;

  const std::vector<std::string> cuts = table->SplitKeys(threads * kPiecesPerThread);
  std::vector<KeyRange> pieces;
  for (KeyRange& range : ranges) {
    for (auto cut = std::ranges::upper_bound(cuts, range.begin);
         cut != cuts.end() && (range.end.empty() || *cut < range.end); ++cut) {
      pieces.push_back({std::exchange(range.begin, *cut), *cut});
    }
    pieces.push_back(std::move(range));
  }
  return pieces;
}

size_t WideRead::EstimateRows(const std::vector<KeyRange>& pieces) const {
  return std::ranges::all_of(pieces, IsOneKey) ? pieces.size() : table->EstimateSize().entries;
}

}  // namespace colonnade
