#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace colonnade {

struct HistogramBin {
  double centre = 0;
  double height = 0;
};

// Ben-Haim and Tom-Tov's histogram. Each value starts a bin, and while there are too many the
// closest two merge. Values are taken in batches, so that each costs no more with many bins.
class StreamingHistogram {
 public:
  // Requires at least 2.
  explicit StreamingHistogram(size_t max_bins) : max_bins_(max_bins) {}

  void Add(HistogramBin bin);
  // In the order of their centres.
  std::vector<HistogramBin> Bins() const;

 private:
  void Settle();
  void MergeClosest(size_t pairs);

  size_t max_bins_;
  std::vector<HistogramBin> bins_;
  size_t settled_ = 0;  // So many of the first bins are distinct and in order.
};

// Requires some bin.
double QuantileOf(std::span<const HistogramBin> bins, double fraction);

}  // namespace colonnade
