#pragma once

// The primitive aggregates whose state grows with their values. Each gives an array or a BINARY.
// All of their arguments but the first are constants.
//   collect_list, collect_set                 the value
//   continuous_quantiles, discrete_quantiles  a double, fractions, and whether they descend
//   approximate_quantiles                     a double, fractions, and the most bins
//   histogram                                 a double, and the most bins
//   hll_merge, minhash_merge                  a sketch: see sketches.h

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "expr/aggregates.h"

namespace colonnade {

// The state of one group, for one thread at a time.
class Collector {
 public:
  virtual ~Collector() = default;

  // Requires a value that is not NULL.
  virtual void Add(const Vector& values, size_t row) = 0;
  // Adds the values of another from the same factory, after its own.
  virtual void Merge(const Collector& other) = 0;
  virtual Value Result() const = 0;
};

// Thread-safe, and must outlive what it makes.
using CollectorFactory = std::function<std::unique_ptr<Collector>()>;

// Empty if the aggregate is none of these.
CollectorFactory CollectorsFor(const Aggregate& aggregate);

// Reads a constant ARRAY<DOUBLE>. Throws kInvalid unless all are from 0 to 1.
std::vector<double> FractionsOf(const Expr& constant);

}  // namespace colonnade
