#include "kernels/part_aggregator.h"

#include <algorithm>
#include <numeric>

namespace colonnade {
namespace {

// Flushing a bin costs as much as counting about this many rows.
constexpr size_t kRowsPerBin = 16;

std::vector<ExprPtr> ArgumentsOf(std::span<const Aggregate> aggregates) {
  std::vector<ExprPtr> arguments;
  for (const Aggregate& aggregate : aggregates) {
    arguments.push_back(aggregate.args.empty() ? nullptr : aggregate.args.front());
  }
  return arguments;
}

std::vector<ColumnId> WithColumnsOf(const Expr& expr, std::vector<ColumnId> columns) {
  for (const ColumnId column : ColumnsOf(expr)) {
    if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
  }
  return columns;
}

bool IsVolatile(const ExprPtr& expr) { return AnyNode(*expr, &Expr::is_volatile); }

bool IsTallied(const Aggregate& aggregate) {
  return !aggregate.distinct && (aggregate.name == "sum" || aggregate.name == "count") &&
         (aggregate.args.front()->type.physical() == Physical::kInt ||
          aggregate.args.front()->type.physical() == Physical::kDouble);
}

}  // namespace

PartAggregator::PartAggregator(std::span<const ExprPtr> keys, std::span<const Aggregate> aggregates,
                               const PartColumns& part, size_t rows, Grouping& grouping)
    : key_exprs_(keys),
      aggregates_(aggregates),
      part_(part),
      grouping_(grouping),
      argument_exprs_(ArgumentsOf(aggregates)),
      keys_(keys, part),
      arguments_(argument_exprs_, part) {
  for (const ExprPtr& key : keys) key_columns_ = WithColumnsOf(*key, std::move(key_columns_));
  if (std::ranges::none_of(keys, IsVolatile)) {
    key_space_ = CodeSpace::Of(key_columns_, part, INT64_MAX);
  }
  if (key_space_) {
    ChooseMethods(rows);
  } else {
    by_group_.resize(aggregates.size());
    std::iota(by_group_.begin(), by_group_.end(), 0);
  }
}

void PartAggregator::ChooseMethods(size_t rows) {
  std::vector<size_t> row_counts;
  std::vector<size_t> others;
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    (argument_exprs_[i] ? others : row_counts).push_back(i);
  }
  if (key_space_->size() > rows) {
    hashed_slots_.emplace(TypeId::kBigInt);
  } else {
    others = PlaceInHistograms(std::move(others), rows / kRowsPerBin);
  }
  PlaceBySlot(others);

  // Something must count rows, if only to learn which groups exist.
  if (tallies_.empty() && (hashed_slots_ || !locals_.empty())) {
    tallies_.push_back({.tally = Tally(nullptr, false, slot_count())});
  }
  if (tallies_.empty() && histograms_.empty()) histograms_.push_back({Histogram(*key_space_)});
  auto& counter = tallies_.empty() ? histograms_.front().aggregates : tallies_.front().aggregates;
  counter.insert(counter.end(), row_counts.begin(), row_counts.end());
}

// Returns the aggregates that are left.
std::vector<size_t> PartAggregator::PlaceInHistograms(std::vector<size_t> aggregates,
                                                      size_t max_bins) {
  struct Cluster {
    std::vector<ColumnId> columns;
    CodeSpace space;
    std::vector<size_t> aggregates;
  };
  std::vector<Cluster> clusters;
  std::erase_if(aggregates, [&](size_t index) {
    const ExprPtr& argument = argument_exprs_[index];
    if (IsVolatile(argument)) return false;
    // Without keys, vector arithmetic on codes beats even one increment a row.
    if (key_exprs_.empty() && !aggregates_[index].distinct) {
      const LookupTable* table = arguments_[index].table();
      if (table != nullptr && table->first_of_run) return false;
    }
    clusters.push_back({.columns = key_columns_});
    for (Cluster& cluster : clusters) {
      std::vector<ColumnId> columns = WithColumnsOf(*argument, cluster.columns);
      std::optional<CodeSpace> space = CodeSpace::Of(columns, part_, max_bins);
      if (!space) continue;
      cluster.columns = std::move(columns);
      cluster.space = *std::move(space);
      cluster.aggregates.push_back(index);
      if (clusters.back().aggregates.empty()) clusters.pop_back();
      return true;
    }
    clusters.pop_back();
    return false;
  });
  for (Cluster& cluster : clusters) {
    histograms_.push_back({Histogram(std::move(cluster.space)), std::move(cluster.aggregates)});
  }
  return aggregates;
}

void PartAggregator::PlaceBySlot(const std::vector<size_t>& aggregates) {
  for (const size_t index : aggregates) {
    const ExprPtr& argument = argument_exprs_[index];
    if (!IsTallied(aggregates_[index])) {
      locals_.push_back({index, Accumulator::Make(aggregates_[index])});
      locals_.back().accumulator->Resize(slot_count());
      continue;
    }
    const auto shared = std::ranges::find_if(
        tallies_, [&](const SharedTally& tally) { return SameExpr(*tally.argument, *argument); });
    if (shared != tallies_.end()) {
      shared->aggregates.push_back(index);
    } else {
      const bool of_doubles = argument->type.physical() == Physical::kDouble;
      tallies_.push_back({argument, Tally(&arguments_[index], of_doubles, slot_count()), {index}});
    }
  }
}

std::span<const uint32_t> PartAggregator::FindGroups(PartRows& rows) {
  std::vector<Operand> keys;
  keys.reserve(key_exprs_.size());
  for (size_t i = 0; i < key_exprs_.size(); ++i) keys.push_back(keys_[i].Compute(rows));
  return grouping_.Find(keys, rows.size());
}

void PartAggregator::AddByGroup(PartRows& rows, std::span<const size_t> aggregates,
                                const uint32_t* weights) {
  const GroupedRows grouped{rows.size(), FindGroups(rows).data(), weights};
  for (const size_t index : aggregates) {
    grouping_.accumulator(index).Add(
        grouped, argument_exprs_[index] ? arguments_[index].Compute(rows) : Operand());
  }
}

const uint32_t* PartAggregator::FindSlots(PartRows& rows) {
  if (!hashed_slots_) return slot_count() == 1 ? nullptr : rows.JointCodes(*key_space_, slots_);
  Vector numbers(TypeId::kBigInt, rows.size());
  key_space_->Combine(rows, numbers.mutable_values<uint64_t>());
  slots_.resize(kBatchRows);
  hashed_slots_->Intern(numbers, slots_.data());
  for (SharedTally& shared : tallies_) shared.tally.Resize(slot_count());
  for (LocalAccumulator& local : locals_) local.accumulator->Resize(slot_count());
  return slots_.data();
}

void PartAggregator::Add(PartRows& rows) {
  if (!key_space_) AddByGroup(rows, by_group_, nullptr);
  for (SharedHistogram& shared : histograms_) shared.histogram.Add(rows);
  if (tallies_.empty()) return;
  const uint32_t* slots = FindSlots(rows);
  for (SharedTally& shared : tallies_) shared.tally.Add(rows, slots);
  for (LocalAccumulator& local : locals_) {
    PartExpr& argument = arguments_[local.aggregate];
    const bool vectorises = slots == nullptr && argument.table() != nullptr &&
                            argument.table()->first_of_run &&
                            !aggregates_[local.aggregate].distinct;
    local.accumulator->Add({rows.size(), slots}, vectorises ? Operand{argument.ComputeFlat(rows)}
                                                            : argument.Compute(rows));
  }
}

void PartAggregator::FlushSlots() {
  const std::vector<uint32_t> slots = tallies_.front().tally.OccupiedSlots();
  std::vector<uint64_t> numbers(slots.begin(), slots.end());
  if (hashed_slots_) {
    const Vector hashed = hashed_slots_->values();
    for (uint64_t& number : numbers) number = hashed.values<uint64_t>()[number];
  }
  CodeTuples tuples(*key_space_, std::move(numbers));
  const std::span<const uint32_t> groups = FindGroups(tuples);
  for (const SharedTally& shared : tallies_) {
    const Tally::Totals totals = shared.tally.Finish(slots);
    for (const size_t index : shared.aggregates) {
      Accumulator& accumulator = grouping_.accumulator(index);
      if (aggregates_[index].name == "sum") {
        accumulator.Add({groups.size(), groups.data()}, {totals.sums});
      } else {
        const auto& counts = argument_exprs_[index] ? totals.values : totals.rows;
        accumulator.Add({groups.size(), groups.data(), counts.data()}, {});
      }
    }
  }
  for (const LocalAccumulator& local : locals_) {
    grouping_.accumulator(local.aggregate).Merge(*local.accumulator, slots, groups);
  }
}

void PartAggregator::Flush() {
  for (SharedHistogram& shared : histograms_) {
    Histogram::Bins bins = shared.histogram.Finish();
    CodeTuples tuples(shared.histogram.space(), std::move(bins.numbers));
    AddByGroup(tuples, shared.aggregates, bins.counts.data());
  }
  if (!tallies_.empty()) FlushSlots();
}

}  // namespace colonnade
