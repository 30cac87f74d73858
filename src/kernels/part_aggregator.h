#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/grouping.h"
#include "kernels/histogram.h"
#include "scan/part_outputs.h"

namespace colonnade {

// Aggregates rows of one part into a thread's groups.
//
// If the keys and an argument read only coded columns with few combinations, rows are just counted
// by combination, and keys and arguments are computed at the end, once for each that occurred.
// Other arguments are added row by row.
class PartAggregator {
 public:
  // `rows` is about how many will be added. All that is passed must outlive the aggregator.
  PartAggregator(const GroupingPlan& plan, const PartColumns& part, size_t rows,
                 Grouping& grouping);

  void Add(BatchReader& rows);
  // Call once, after the last Add.
  void Flush();

 private:
  struct SharedHistogram {
    Histogram histogram;
    std::vector<size_t> inputs;
  };

  bool IsVectorised(size_t input);
  void PlaceInHistograms(size_t max_bins);
  const Operand& Argument(size_t input, PartRows& rows);
  bool SumsCodes(size_t input);
  void AddToGroup(uint32_t group, const Selection& chosen, BatchReader& rows);
  void Accumulate(PartRows& rows, const GroupedRows& grouped, std::span<const size_t> inputs);

  const GroupingPlan& plan_;
  const PartColumns& part_;
  Grouping& grouping_;
  std::vector<ExprPtr> argument_exprs_;
  PartOutputs keys_;
  PartOutputs arguments_;
  std::vector<SharedHistogram> histograms_;
  std::vector<size_t> by_row_;  // The other inputs.
  // Whether they can all add the rows of one group with vector arithmetic.
  bool sums_codes_ = false;
};

}  // namespace colonnade
