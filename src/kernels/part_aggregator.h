#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "columns/value_index.h"
#include "kernels/grouping.h"
#include "kernels/tally.h"
#include "scan/part_outputs.h"

namespace colonnade {

// Aggregates rows of one part into a thread's groups.
//
// If the keys read only coded columns, rows are gathered by their codes, and keys are computed and
// hashed only at the end, once for each combination that occurred. Each aggregate takes the first
// of these that suits it:
//   a histogram   its argument's columns too are coded, and the combinations are few
//   a tally       it is a sum, or a count of what is summed
//   a local accumulator, by slot
// A slot is a combination's number, or its place in a hash table if there are too many numbers.
// With other keys, each row's group is looked up.
class PartAggregator {
 public:
  // `rows` is about how many will be added. All that is passed must outlive the aggregator.
  PartAggregator(std::span<const ExprPtr> keys, std::span<const Aggregate> aggregates,
                 const PartColumns& part, size_t rows, Grouping& grouping);

  void Add(PartRows& rows);
  // Call once, after the last Add.
  void Flush();

 private:
  // Each with the aggregates that it serves.
  struct SharedHistogram {
    Histogram histogram;
    std::vector<size_t> aggregates;
  };
  struct SharedTally {
    ExprPtr argument;
    Tally tally;
    std::vector<size_t> aggregates;
  };
  struct LocalAccumulator {
    size_t aggregate;
    std::unique_ptr<Accumulator> accumulator;
  };

  void ChooseMethods(size_t rows);
  std::vector<size_t> PlaceInHistograms(std::vector<size_t> aggregates, size_t max_bins);
  void PlaceBySlot(const std::vector<size_t>& aggregates);
  size_t slot_count() const { return hashed_slots_ ? hashed_slots_->size() : key_space_->size(); }

  std::span<const uint32_t> FindGroups(PartRows& rows);
  void AddByGroup(PartRows& rows, std::span<const size_t> aggregates, const uint32_t* weights);
  const uint32_t* FindSlots(PartRows& rows);
  void FlushSlots();

  std::span<const ExprPtr> key_exprs_;
  std::span<const Aggregate> aggregates_;
  const PartColumns& part_;
  Grouping& grouping_;
  std::vector<ExprPtr> argument_exprs_;  // nullptr for count(*).
  PartOutputs keys_;
  PartOutputs arguments_;
  std::vector<ColumnId> key_columns_;

  std::optional<CodeSpace> key_space_;
  std::optional<ValueIndex> hashed_slots_;
  std::vector<uint32_t> slots_;
  std::vector<SharedHistogram> histograms_;
  std::vector<SharedTally> tallies_;
  std::vector<LocalAccumulator> locals_;
  std::vector<size_t> by_group_;
};

}  // namespace colonnade
