#include "kernels/aggregate_rows.h"

#include <algorithm>
#include <atomic>

#include "kernels/part_aggregator.h"
#include "kernels/top_rows.h"
#include "scan/part_scan.h"

namespace colonnade {
namespace {

// Growing a table, merging and the result each need room beside the groups themselves.
constexpr size_t kPeakBytesPerByte = 2;

bool NeedsNoFullScan(const Aggregate& aggregate) {
  if (aggregate.args.empty()) return true;
  return (aggregate.name == "min" || aggregate.name == "max") &&
         aggregate.type.physical() == Physical::kInt && ColumnsOf(*aggregate.args[0]).size() == 1;
}

// A whole table's row count is known, and an extreme is a top row, which zone maps lead to.
std::optional<Batch> SummariseTable(const ScanSource& source, std::span<const Aggregate> aggregates,
                                    const ScanContext& context) {
  Batch result{.rows = 1};
  for (const Aggregate& aggregate : aggregates) {
    Value value = static_cast<int64_t>(source.table->LiveRows());
    if (!aggregate.args.empty()) {
      const SortKey key{.descending = aggregate.name == "max"};
      const std::optional<Batch> top = TopRows(source, aggregate.args, {&key, 1}, 1, context);
      if (!top) return std::nullopt;
      value = top->rows == 0 ? Value() : top->columns.front().Get(0);
    }
    result.columns.push_back(Vector::Repeat(aggregate.type, value, 1));
  }
  return result;
}

}  // namespace

std::optional<Batch> AggregateRows(const ScanSource& source, std::span<const ExprPtr> keys,
                                   std::span<const Aggregate> aggregates,
                                   const ScanContext& context) {
  if (keys.empty() && !source.filter && std::ranges::all_of(aggregates, NeedsNoFullScan)) {
    return SummariseTable(source, aggregates, context);
  }
  const std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  const size_t threads = UsefulThreads(pieces, context.threads);
  const size_t bytes_per_thread = context.memory_bytes / kPeakBytesPerByte / threads;
  std::vector<Grouping> groupings;
  groupings.reserve(threads);
  for (size_t i = 0; i < threads; ++i) groupings.emplace_back(keys, aggregates);

  std::atomic<bool> fits = true;
  context.pool.ForEach(pieces.size(), threads, [&](size_t index, size_t worker) {
    if (!fits) return;
    const Piece& piece = pieces[index];
    Grouping& grouping = groupings[worker];
    PartScan scan(source, *piece.part);
    scan.Start(piece.ranges);
    BatchReader* rows = scan.Next();
    if (rows == nullptr) return;
    // Tables are sized for the rows that will reach them, going by the first batch.
    const size_t batch_rows = std::min(piece.rows, kBatchRows);
    const size_t expected = std::max(piece.rows / 64, piece.rows * rows->size() / batch_rows);
    PartAggregator aggregator(keys, aggregates, scan.columns(), expected, grouping);
    for (; rows != nullptr && fits; rows = scan.Next()) {
      context.cancel.ThrowIfCancelled();
      aggregator.Add(*rows);
      if (grouping.bytes() > bytes_per_thread) fits = false;
    }
    aggregator.Flush();
    if (grouping.bytes() > bytes_per_thread) fits = false;
  });
  if (!fits) return std::nullopt;

  for (; groupings.size() > 1; groupings.pop_back()) groupings.front().Merge(groupings.back());
  return groupings.front().Finish();
}

}  // namespace colonnade
