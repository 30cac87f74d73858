#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <utility>

#include "types/type.h"

namespace colonnade {

// Ben-Haim and Tom-Tov's histogram. Each value starts a bin, and whenever there are too many the
// closest two merge. Adding takes logarithmic time.
class StreamingHistogram {
 public:
  struct Less {
    bool operator()(double a, double b) const { return SqlLess(a, b); }
  };
  using Bins = std::map<double, double, Less>;  // The height at each centre.

  // Requires at least 2.
  explicit StreamingHistogram(size_t max_bins) : max_bins_(max_bins) {}

  void Add(double centre, double height);

  const Bins& bins() const { return bins_; }
  // Requires some value.
  double Quantile(double fraction) const;

 private:
  using Gap = std::pair<double, double>;  // Its width, and the centre before it.

  static Gap GapAfter(Bins::const_iterator bin);
  void Insert(double centre, double height);
  void Erase(Bins::const_iterator bin);

  size_t max_bins_;
  Bins bins_;
  bool merging_ = false;  // Whether there have ever been too many bins.
  std::set<Gap> gaps_;    // Between all neighbours, once it is merging.
};

}  // namespace colonnade
