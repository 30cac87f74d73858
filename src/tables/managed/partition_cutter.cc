#include "tables/managed/partition_cutter.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "tables/managed/indexed_columns.h"

namespace colonnade {
namespace {

constexpr size_t kMaxPartitionsWritten = 100'000;
constexpr size_t kMaxWaitingRows = size_t{1} << 18;
constexpr size_t kMaxWaitingBytes = size_t{64} << 20;

bool AllAlike(std::span<const uint32_t> values) {
  return std::ranges::count(values, values.front()) == std::ssize(values);
}

std::vector<Batch> InOrderOf(std::span<const uint32_t> ranks, std::vector<Batch> batches) {
  if (std::ranges::is_sorted(ranks)) return batches;
  std::vector<uint32_t> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t row) { return ranks[row]; });
  return {Batch::Concat(batches).Take(order)};
}

}  // namespace

PartitionCutter::PartitionCutter(const SqlTable& table, const Resources& resources)
    : types_(table.ColumnTypes()),
      data_columns_(table.data_columns().size()),
      indexed_columns_(IndexedColumns(table)),
      resources_(resources),
      numbers_(std::span(types_).last(table.partition_columns)) {}

void PartitionCutter::Append(Batch rows, std::vector<Filled>& filled) {
  if (rows.rows == 0) return;
  std::vector<uint32_t> partition_of = numbers_.Of(rows);
  if (numbers_.size() > kMaxPartitionsWritten) {
    Fail(ErrorCode::kLimit, "One statement may write at most {} partitions", kMaxPartitionsWritten);
  }
  partitions_.resize(numbers_.size());
  for (const uint32_t number : partition_of) {
    Partition& partition = partitions_[number];
    if (!partition.has_own_segments && partition.waiting_rows++ == 0) undecided_.push_back(number);
  }
  waiting_rows_ += rows.rows;
  if (!undecided_.empty()) waiting_bytes_ += rows.ByteSize();
  waiting_.push_back({std::move(rows), std::move(partition_of)});
  if (waiting_rows_ >= std::min(undecided_.size() * kSmallSegmentRows, kMaxWaitingRows) ||
      waiting_bytes_ > std::min(kMaxWaitingBytes, resources_.segment_bytes() / 4)) {
    Release(filled);
  }
}

void PartitionCutter::Finish(std::vector<Filled>& filled) {
  Release(filled);
  CutFrom(0, filled);
}

std::vector<uint32_t> PartitionCutter::Decide() {
  std::vector<uint32_t> small;
  for (const uint32_t number : std::exchange(undecided_, {})) {
    if (partitions_[number].waiting_rows < kSmallSegmentRows) small.push_back(number);
    partitions_[number] = {.has_own_segments = true};
  }
  if (small.size() <= kMaxSmallPartitions) return {};
  const std::vector<PartitionValues> values = Partitions();
  std::ranges::sort(small, {}, [&](uint32_t number) -> const auto& { return values[number]; });
  std::vector<uint32_t> ranks(partitions_.size());
  for (uint32_t rank = 0; rank < small.size(); ++rank) {
    ranks[small[rank]] = rank;
    partitions_[small[rank]].has_own_segments = false;
  }
  return ranks;
}

void PartitionCutter::Release(std::vector<Filled>& filled) {
  const std::vector<uint32_t> rank_of = Decide();
  std::vector<Batch> shared;
  std::vector<uint32_t> ranks;  // Of their rows.
  const auto route = [&](uint32_t target, Batch rows) {
    target == kShared ? shared.push_back(std::move(rows)) : Feed(target, std::move(rows), filled);
  };
  for (auto& [rows, targets] : std::exchange(waiting_, {})) {
    for (uint32_t& target : targets) {
      if (partitions_[target].has_own_segments) continue;
      ranks.push_back(rank_of[std::exchange(target, kShared)]);
    }
    if (AllAlike(targets)) {
      route(targets.front(), std::move(rows));
    } else {
      for (const auto& [target, picked] : RowsByNumber(targets)) route(target, rows.Take(picked));
    }
  }
  waiting_rows_ = waiting_bytes_ = 0;
  for (Batch& rows : InOrderOf(ranks, std::move(shared))) Feed(kShared, std::move(rows), filled);
}

void PartitionCutter::Feed(uint32_t partition, Batch rows, std::vector<Filled>& filled) {
  if (partition != kShared) rows.columns.resize(data_columns_);
  // Every thread may be encoding a full writer at once.
  const size_t share = resources_.segment_bytes() / resources_.pool.threads();
  const auto types = std::span(types_).first(rows.columns.size());
  SegmentCutter& cutter =
      cutters_.try_emplace(partition, types, std::nullopt, share, indexed_columns_).first->second;
  held_bytes_ -= cutter.bytes();
  for (SegmentWriter& writer : cutter.Append(rows))
    filled.push_back({partition, std::move(writer)});
  held_bytes_ += cutter.bytes();
  // Cutting those above the mean frees most of the memory and makes no tiny segments.
  if (held_bytes_ > resources_.segment_bytes()) CutFrom(held_bytes_ / cutters_.size(), filled);
}

void PartitionCutter::CutFrom(size_t min_bytes, std::vector<Filled>& filled) {
  for (auto& [partition, cutter] : cutters_) {
    if (cutter.bytes() < min_bytes) continue;
    held_bytes_ -= cutter.bytes();
    if (std::optional<SegmentWriter> writer = cutter.Cut()) {
      filled.push_back({partition, *std::move(writer)});
    }
  }
}

}  // namespace colonnade
