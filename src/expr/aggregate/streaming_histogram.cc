#include "expr/aggregate/streaming_histogram.h"

#include <cmath>
#include <iterator>

namespace colonnade {

// NaN is the last centre, so only a width can be NaN, which would have no place in the order.
StreamingHistogram::Gap StreamingHistogram::GapAfter(Bins::const_iterator bin) {
  const double width = std::next(bin)->first - bin->first;
  return {std::isnan(width) ? HUGE_VAL : width, bin->first};
}

void StreamingHistogram::Add(double centre, double height) {
  Insert(centre, height);
  if (bins_.size() <= max_bins_) return;
  if (!merging_) {
    for (auto bin = bins_.begin(); std::next(bin) != bins_.end(); ++bin)
      gaps_.insert(GapAfter(bin));
    merging_ = true;
  }
  const auto left = bins_.find(gaps_.begin()->second);
  const auto right = std::next(left);
  const double total = left->second + right->second;
  const double middle = left->first * (left->second / total) + right->first / total * right->second;
  Erase(left);
  Erase(right);
  Insert(middle, total);
}

void StreamingHistogram::Insert(double centre, double height) {
  const auto next = bins_.lower_bound(centre);
  if (next != bins_.end() && SqlEqual(next->first, centre)) {
    next->second += height;
    return;
  }
  const bool has_before = merging_ && next != bins_.begin();
  const bool has_after = merging_ && next != bins_.end();
  if (has_before && has_after) gaps_.erase(GapAfter(std::prev(next)));
  const auto bin = bins_.emplace_hint(next, centre, height);
  if (has_before) gaps_.insert(GapAfter(std::prev(bin)));
  if (has_after) gaps_.insert(GapAfter(bin));
}

void StreamingHistogram::Erase(Bins::const_iterator bin) {
  const bool has_before = bin != bins_.begin();
  const bool has_after = std::next(bin) != bins_.end();
  if (has_before) gaps_.erase(GapAfter(std::prev(bin)));
  if (has_after) gaps_.erase(GapAfter(bin));
  const auto next = bins_.erase(bin);
  if (has_before && has_after) gaps_.insert(GapAfter(std::prev(next)));
}

// A bin's values are taken to lie evenly between the centre before it and its own.
double StreamingHistogram::Quantile(double fraction) const {
  double total = 0;
  for (const auto& [centre, height] : bins_) total += height;
  double before = 0;
  auto bin = bins_.begin();
  while ((before + bin->second) / total < fraction) before += bin++->second;
  if (bin == bins_.begin()) return bin->first;
  const double start = std::prev(bin)->first;
  return start + (fraction * total - before) * (bin->first - start) / bin->second;
}

}  // namespace colonnade
