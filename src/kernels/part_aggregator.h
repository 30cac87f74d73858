#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kernels/grouping.h"
#include "kernels/histogram.h"
#include "scan/part_filter.h"
#include "scan/part_outputs.h"

namespace colonnade {

// Aggregates rows of one part into a thread's groups.
//
// If the keys and an argument read only coded columns with few combinations, rows are just counted
// by combination, and keys and arguments are computed at the end, once for each that occurred.
// Other arguments are added row by row. One that is NULL unless a condition holds is computed only
// for the rows that pass that as a filter.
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

  struct Conditional {
    size_t input;
    std::unique_ptr<PartFilter> condition;
    PartExpr value;
  };

  bool IsVectorised(size_t input);
  void PlaceInHistograms(size_t max_bins);
  void SeparateConditionals();
  void AddConditional(Conditional& conditional, BatchReader& rows);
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
  std::vector<Conditional> conditionals_;
  std::vector<size_t> by_row_;  // The other inputs.
  // Whether they can all add the rows of one group with vector arithmetic.
  bool sums_codes_ = false;
};

}  // namespace colonnade
