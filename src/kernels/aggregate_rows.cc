#include "kernels/aggregate_rows.h"

#include <algorithm>
#include <atomic>
#include <deque>

#include "kernels/part_aggregator.h"
#include "kernels/tiny_groups.h"
#include "kernels/top_rows.h"
#include "scan/column_summary.h"
#include "scan/part_scan.h"

namespace colonnade {
namespace {

// Growing a table, merging and the result each need room beside the groups themselves.
constexpr size_t kPeakBytesPerByte = 2;
// Work that costs no more than this many values is done without asking whether it pays.
constexpr size_t kCheap = size_t{1} << 14;
// Listing a key's value takes about as long as hashing so many rows, on one thread.
constexpr size_t kRowsPerListedValue = 4;
constexpr size_t kBytesPerDirectCell = 16;

bool NeedsNoFullScan(const Aggregate& aggregate) {
  if (aggregate.args.empty()) return true;
  return (aggregate.name == "min" || aggregate.name == "max") &&
         aggregate.type.physical() == Physical::kInt && ColumnsOf(*aggregate.args[0]).size() == 1;
}

// A whole table's row count is known, and an extreme is a top row, which zone maps lead to.
std::unique_ptr<BatchSource> SummariseTable(const ScanSource& source,
                                            std::span<const Aggregate> aggregates,
                                            const ScanContext& context) {
  Batch result{.rows = 1};
  for (const Aggregate& aggregate : aggregates) {
    Value value = static_cast<int64_t>(source.table->LiveRows());
    if (!aggregate.args.empty()) {
      const SortKey key{.descending = aggregate.name == "max"};
      const std::optional<Batch> top = TopRows(source, aggregate.args, {&key, 1}, 1, context);
      if (!top) return nullptr;
      value = top->rows == 0 ? Value() : top->columns.front().Get(0);
    }
    result.columns.push_back(Vector::Repeat(aggregate.type, value, 1));
  }
  return StreamOf(std::move(result));
}

bool HasManyValues(const Aggregate& aggregate, const ScanSource& source) {
  constexpr size_t kManyValues = size_t{1} << 17;
  if (!aggregate.distinct || aggregate.args.front()->kind != Expr::Kind::kColumn) return false;
  return Summarise(*source.table, aggregate.args.front()->id).distinct >= kManyValues;
}

// Grouping by a column has quicker ways to find many distinct values than an accumulator has, and
// they repay a scan for each such aggregate.
std::unique_ptr<BatchSource> AggregateApart(const ScanSource& source,
                                            std::span<const Aggregate> aggregates,
                                            const ScanContext& context) {
  std::vector<Aggregate> together;
  std::ranges::remove_copy_if(aggregates, std::back_inserter(together),
                              [&](const Aggregate& each) { return HasManyValues(each, source); });
  Batch result{.rows = 1};
  if (!together.empty()) {
    const std::unique_ptr<BatchSource> others = AggregateRows(source, {}, together, context);
    if (!others) return nullptr;
    result = others->Next().value();
  }
  for (auto place = 0; Aggregate aggregate : aggregates) {
    if (HasManyValues(aggregate, source)) {
      const auto values = AggregateRows({source.table, source.filter}, aggregate.args, {}, context);
      if (!values) return nullptr;
      aggregate.distinct = false;
      aggregate.args = {MakeColumn(0, aggregate.args.front()->type)};
      const auto total = AggregateRows({&values, 1}, {}, {&aggregate, 1}, context);
      if (!total) return nullptr;
      result.columns.insert(result.columns.begin() + place, total->Next().value().columns.front());
    }
    ++place;
  }
  return StreamOf(std::move(result));
}

// Numbers the keys if that is quick beside the scan, and indexes by number if the arrays would be
// neither too large nor mostly empty.
void ChooseIndexing(GroupingPlan& plan, const ScanSource& source, std::span<const Piece> pieces,
                    size_t threads, size_t memory_bytes) {
  std::optional<size_t> rows;
  const auto pays = [&](size_t cost) {
    if (cost > kCheap && !rows) rows = EstimateRows(source);
    return cost <= kCheap || cost * threads <= *rows;
  };
  const std::optional<size_t> listed = KeyNumbering::CostOf(plan.keys, *source.table, pieces);
  if (!listed || (*listed > kCheap && !pays(*listed * kRowsPerListedValue))) return;
  const std::optional<uint64_t> size =
      plan.numbering.emplace(plan.keys, *source.table, pieces).size();
  const size_t max_cells =
      std::min<size_t>(memory_bytes / threads / kBytesPerDirectCell, INT32_MAX / 2);
  plan.direct = size && *size <= max_cells / plan.inputs.size() && pays(*size / 4);
  if (!size) plan.numbering.reset();
}

// Each thread's groups, and then their union as a stream.
class Groups final : public BatchSource {
 public:
  Groups(std::shared_ptr<const GroupingPlan> plan, size_t threads, const ScanContext& context)
      : plan_(std::move(plan)),
        context_(context),
        bytes_per_thread_(context.memory_bytes / threads /
                          (plan_->direct ? 1 : kPeakBytesPerByte)) {
    own_.reserve(threads);
    for (size_t i = 0; i < threads; ++i) own_.emplace_back(*plan_);
  }

  void AddPiece(const ScanSource& source, const Piece& piece, size_t thread) {
    if (!fits_) return;
    PartScan scan(source, *piece.part);
    scan.Start(piece.ranges);
    BatchReader* rows = scan.Next();
    if (rows == nullptr) return;
    // Histograms are sized for the rows that will reach them, going by the first batch.
    const size_t expected = piece.rows * rows->size() / std::min(piece.rows, kBatchRows);
    PartAggregator aggregator(*plan_, scan.columns(), expected, own_[thread]);
    for (; rows != nullptr && StillFits(thread); rows = scan.Next()) {
      context_.cancel.ThrowIfCancelled();
      aggregator.Add(*rows);
    }
    aggregator.Flush();
    StillFits(thread);
  }

  void AddStream(BatchSource& rows, size_t thread) {
    Grouping& grouping = own_[thread];
    for (std::optional<Batch> batch; StillFits(thread) && (batch = rows.Next());) {
      context_.cancel.ThrowIfCancelled();
      Batch values{.rows = batch->rows};
      for (const auto* exprs : {&plan_->keys, &plan_->arguments}) {
        for (const ExprPtr& expr : *exprs) values.columns.push_back(Evaluate(*expr, *batch));
      }
      grouping.AddHashed(values);
    }
  }

  bool fits() const { return fits_; }

  std::optional<Batch> Next() override {
    if (!results_) {
      for (; own_.size() > 1; own_.pop_back()) own_.front().Merge(own_.back());
      results_ = own_.front().Seal();
    }
    while (ready_.empty() && next_result_ < *results_) ComputeWave(*results_);
    if (ready_.empty()) return std::nullopt;
    Batch batch = std::move(ready_.front());
    ready_.pop_front();
    return batch;
  }

 private:
  // Waves grow, so that a LIMIT computes little and a long result seldom stops its threads.
  void ComputeWave(size_t results) {
    constexpr size_t kMaxResultsPerThread = 32;
    context_.cancel.ThrowIfCancelled();
    ready_.resize(std::min({results - next_result_, next_result_ + context_.threads,
                            kMaxResultsPerThread * context_.threads}));
    context_.ForEach(ready_.size(), [&](size_t index) {
      ready_[index] = own_.front().Result(next_result_ + index);
    });
    next_result_ += ready_.size();
    std::erase_if(ready_, [](const Batch& batch) { return batch.rows == 0; });
  }

  bool StillFits(size_t thread) {
    if (own_[thread].bytes() > bytes_per_thread_) fits_ = false;
    return fits_;
  }

  const std::shared_ptr<const GroupingPlan> plan_;
  const ScanContext context_;
  const size_t bytes_per_thread_;
  std::vector<Grouping> own_;
  std::atomic<bool> fits_ = true;
  std::optional<size_t> results_;  // Once the threads' groups are merged.
  size_t next_result_ = 0;
  std::deque<Batch> ready_;
};

}  // namespace

bool KernelsCanAggregate(const Aggregate& aggregate) {
  const std::string& name = aggregate.name;
  const std::vector<ExprPtr>& args = aggregate.args;
  if (name == "covar_pop") return !aggregate.distinct && SameExpr(*args[0], *args[1]);
  if (name == "quantile_cont") {
    return !aggregate.distinct && args[0]->type.id == TypeId::kDouble &&
           std::holds_alternative<double>(args[1]->constant);
  }
  return args.size() <= 1 && (name == "count" || name == "sum" || name == "min" || name == "max");
}

std::unique_ptr<BatchSource> AggregateRows(const ScanSource& source, std::span<const ExprPtr> keys,
                                           std::span<const Aggregate> aggregates,
                                           const ScanContext& context) {
  if (keys.empty() && !source.filter && std::ranges::all_of(aggregates, NeedsNoFullScan)) {
    return SummariseTable(source, aggregates, context);
  }
  const auto has_many_values = [&](const Aggregate& each) { return HasManyValues(each, source); };
  if (keys.empty() && std::ranges::any_of(aggregates, has_many_values) &&
      !(source.filter && AnyNode(*source.filter, &Expr::is_volatile))) {
    return AggregateApart(source, aggregates, context);
  }
  const std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  const size_t threads = UsefulThreads(pieces, context.threads);
  const auto plan = std::make_shared<GroupingPlan>(keys, aggregates);
  ChooseIndexing(*plan, source, pieces, threads, context.memory_bytes);
  if (auto tiny = AggregateTinyGroups(plan, source, pieces, context)) return tiny;
  auto groups = std::make_unique<Groups>(plan, threads, context);
  context.pool.ForEach(pieces.size(), threads, [&](size_t index, size_t worker) {
    groups->AddPiece(source, pieces[index], worker);
  });
  return groups->fits() ? std::move(groups) : nullptr;
}

std::unique_ptr<BatchSource> AggregateRows(std::span<const std::unique_ptr<BatchSource>> streams,
                                           std::span<const ExprPtr> keys,
                                           std::span<const Aggregate> aggregates,
                                           const ScanContext& context) {
  auto groups = std::make_unique<Groups>(std::make_shared<GroupingPlan>(keys, aggregates),
                                         streams.size(), context);
  context.pool.ForEach(streams.size(), [&](size_t index, size_t /*worker*/) {
    groups->AddStream(*streams[index], index);
  });
  return groups->fits() ? std::move(groups) : nullptr;
}

}  // namespace colonnade
