#include "streams/stream_kernels.h"

#include <algorithm>
#include <atomic>
#include <utility>
#include <vector>

#include "kernels/grouping.h"

namespace colonnade {
namespace {

// The reader's outputs are the keys, and then the argument of each aggregate that has one.
void AddBatch(SharedScan::Reader& reader, size_t rows, size_t key_count,
              std::span<const Aggregate> aggregates, Grouping& grouping) {
  size_t output = 0;
  std::vector<Operand> keys(key_count);
  for (Operand& key : keys) key = reader.Output(output++);
  const GroupedRows grouped{rows, grouping.Find(keys, rows).data()};
  for (size_t i = 0; i < aggregates.size(); ++i) {
    grouping.accumulator(i).Add(grouped,
                                aggregates[i].args.empty() ? Operand() : reader.Output(output++));
  }
}

}  // namespace

std::optional<Batch> AggregateRows(StreamedTable table, std::span<const ExprPtr> keys,
                                   std::span<const Aggregate> aggregates,
                                   const ScanContext& context) {
  std::vector<ExprPtr> outputs(keys.begin(), keys.end());
  for (const Aggregate& aggregate : aggregates) {
    if (!aggregate.args.empty()) outputs.push_back(aggregate.args.front());
  }
  const std::unique_ptr<SharedScan> scan = OpenScan(std::move(table), std::move(outputs));
  const size_t threads = std::clamp<size_t>(scan->pieces(), 1, context.threads);
  // Merging and the result need as much room again.
  const size_t bytes_per_thread = context.memory_bytes / 2 / threads;
  std::vector<Grouping> groupings;
  groupings.reserve(threads);
  for (size_t i = 0; i < threads; ++i) groupings.emplace_back(keys, aggregates);

  std::atomic<bool> fits = true;
  context.pool.ForEach(threads, threads, [&](size_t index, size_t /*worker*/) {
    const std::unique_ptr<SharedScan::Reader> reader = scan->NewReader();
    for (size_t rows = reader->Next(); rows > 0 && fits; rows = reader->Next()) {
      AddBatch(*reader, rows, keys.size(), aggregates, groupings[index]);
      if (groupings[index].bytes() > bytes_per_thread) fits = false;
    }
  });
  if (!fits) return std::nullopt;

  for (; groupings.size() > 1; groupings.pop_back()) groupings.front().Merge(groupings.back());
  return groupings.front().Finish();
}

std::optional<Batch> TopRows(StreamedTable table, std::span<const ExprPtr> outputs,
                             std::span<const SortKey> keys, size_t limit,
                             const ScanContext& context) {
  std::vector<VectorBuilder> held;
  for (const ExprPtr& output : outputs) held.emplace_back(output->type);
  size_t rows = 0;
  size_t bytes = 0;
  // Copied, since a few rows would otherwise keep all the strings of their batch.
  const auto hold = [&](const Batch& batch) {
    for (size_t i = 0; i < held.size(); ++i) held[i].AppendAll(batch.columns[i]);
    rows += batch.rows;
    bytes += batch.ByteSize();
  };
  const auto take_top = [&] {
    Batch all{.rows = std::exchange(rows, 0)};
    for (VectorBuilder& column : held) all.columns.push_back(column.Finish());
    bytes = 0;
    return SortRows(all, keys, limit);
  };

  const auto source = StreamRows(std::move(table), {outputs.begin(), outputs.end()}, context);
  while (const std::optional<Batch> batch = source->Next()) {
    hold(*batch);
    if (rows / 2 > limit) hold(take_top());
    // Growing and sorting each copy the rows.
    if (3 * bytes > context.memory_bytes) return std::nullopt;
  }
  return take_top();
}

}  // namespace colonnade
