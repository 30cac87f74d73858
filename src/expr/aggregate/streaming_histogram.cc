#include "expr/aggregate/streaming_histogram.h"

#include <algorithm>
#include <utility>

#include "types/type.h"

namespace colonnade {

void StreamingHistogram::Add(HistogramBin bin) {
  constexpr size_t kSettledForEachWaiting = 16;
  bins_.push_back(bin);
  if (bins_.size() - settled_ > settled_ / kSettledForEachWaiting) Settle();
}

std::vector<HistogramBin> StreamingHistogram::Bins() const {
  StreamingHistogram copy = *this;
  copy.Settle();
  return std::move(copy.bins_);
}

void StreamingHistogram::Settle() {
  const auto less = [](const HistogramBin& a, const HistogramBin& b) {
    return SqlLess(a.centre, b.centre);
  };
  const auto waiting = bins_.begin() + static_cast<ptrdiff_t>(settled_);
  std::sort(waiting, bins_.end(), less);
  std::inplace_merge(bins_.begin(), waiting, bins_.end(), less);
  size_t kept = 0;
  for (const HistogramBin bin : bins_) {
    if (kept > 0 && SqlEqual(bins_[kept - 1].centre, bin.centre)) {
      bins_[kept - 1].height += bin.height;
    } else {
      bins_[kept++] = bin;
    }
  }
  bins_.resize(kept);
  while (bins_.size() > max_bins_) MergeClosest(bins_.size() - max_bins_);
  settled_ = bins_.size();
}

// Merges fewer pairs if some overlap, but at least one.
void StreamingHistogram::MergeClosest(size_t pairs) {
  std::vector<double> gaps(bins_.size() - 1);
  for (size_t i = 0; i < gaps.size(); ++i) gaps[i] = bins_[i + 1].centre - bins_[i].centre;
  std::vector<double> ranked = gaps;
  const auto widest = ranked.begin() + static_cast<ptrdiff_t>(pairs - 1);
  std::ranges::nth_element(ranked, widest, [](double a, double b) { return SqlLess(a, b); });

  size_t kept = 0;
  for (size_t i = 0; i < bins_.size(); ++i) {
    HistogramBin bin = bins_[i];
    if (pairs > 0 && i < gaps.size() && !SqlLess(*widest, gaps[i])) {
      const HistogramBin next = bins_[++i];
      const double total = bin.height + next.height;
      // Rounding must not move it past a neighbour.
      const double centre = bin.centre * (bin.height / total) + next.centre / total * next.height;
      bin = {SqlLess(next.centre, centre) ? next.centre : std::max(centre, bin.centre), total};
      --pairs;
    }
    bins_[kept++] = bin;
  }
  bins_.resize(kept);
}

// A bin's values are taken to lie evenly between the centre before it and its own.
double QuantileOf(std::span<const HistogramBin> bins, double fraction) {
  double total = 0;
  for (const HistogramBin& bin : bins) total += bin.height;
  double before = 0;
  size_t i = 0;
  while ((before + bins[i].height) / total < fraction) before += bins[i++].height;
  if (i == 0) return bins[i].centre;
  const double start = bins[i - 1].centre;
  return start + (fraction * total - before) * (bins[i].centre - start) / bins[i].height;
}

}  // namespace colonnade
