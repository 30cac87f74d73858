#include "tables/managed/managed_writer.h"

#include <algorithm>
#include <deque>

#include "tables/managed/partition_cutter.h"

namespace colonnade {
namespace {

constexpr size_t kMaxWindowBytes = size_t{32} << 20;

// Three stages overlap. Batches wait in a window that puts them in order; one thread at a time
// feeds the oldest to the cutter; and full writers are encoded outside any lock.
class ManagedWriter final : public TableWriter {
 public:
  ManagedWriter(const SqlTable& table, const InsertOptions& options, SegmentFolder& folder,
                Resources& resources, const CancelToken& cancel,
                std::function<void(const WrittenRows&)> commit)
      : folder_(folder),
        resources_(resources),
        cancel_(cancel),
        commit_(std::move(commit)),
        cutter_(table, resources) {
    if (options.partition) written_.partitions.insert(*options.partition);
    if (table.partition_columns == 0) written_.partitions.emplace();
  }

  void Append(const Batch& rows, uint64_t order) override {
    cancel_.ThrowIfCancelled();
    const size_t bytes = rows.ByteSize();
    std::unique_lock lock(mutex_);
    window_.emplace(order, std::pair(rows, bytes));
    window_bytes_ += bytes;
    std::vector<PartitionCutter::Filled> filled;
    while (window_bytes_ > std::min(kMaxWindowBytes, resources_.sort_bytes() / 2))
      FeedOldest(filled);
    const std::vector<Made*> places = Reserve(filled);
    lock.unlock();
    for (size_t i = 0; i < filled.size(); ++i) Encode(filled[i].writer, *places[i]);
  }

  void Commit() override {
    std::vector<PartitionCutter::Filled> filled;
    while (!window_.empty()) FeedOldest(filled);
    cutter_.Finish(filled);
    const std::vector<Made*> places = Reserve(filled);
    resources_.pool.ForEach(
        filled.size(), [&](size_t i, size_t /*worker*/) { Encode(filled[i].writer, *places[i]); });
    const std::vector<PartitionValues> values = cutter_.Partitions();
    written_.partitions.insert(values.begin(), values.end());
    for (const Made& made : made_) {
      const bool is_shared = made.partition == PartitionCutter::kShared;
      written_.segments[is_shared ? PartitionValues() : values[made.partition]].push_back(
          {made.stored});
    }
    commit_(written_);
  }

 private:
  struct Made {
    uint32_t partition;
    SegmentId id;  // Taken in row order, since a table's segments are read in order of id.
    std::shared_ptr<StoredSegment> stored;
  };

  void FeedOldest(std::vector<PartitionCutter::Filled>& filled) {
    auto [rows, bytes] = std::move(window_.extract(window_.begin()).mapped());
    window_bytes_ -= bytes;
    cutter_.Append(std::move(rows), filled);
  }

  std::vector<Made*> Reserve(std::span<const PartitionCutter::Filled> filled) {
    std::vector<Made*> places;
    for (const auto& each : filled) {
      places.push_back(&made_.emplace_back(each.partition, folder_.NewId()));
    }
    return places;
  }

  void Encode(SegmentWriter& writer, Made& made) {
    cancel_.ThrowIfCancelled();
    made.stored = folder_.Add(made.id, std::move(writer).Finish(), SegmentFolder::Write::kNow);
  }

  SegmentFolder& folder_;
  Resources& resources_;
  const CancelToken& cancel_;
  const std::function<void(const WrittenRows&)> commit_;
  WrittenRows written_;

  // Guards all that follows.
  std::mutex mutex_;
  std::multimap<uint64_t, std::pair<Batch, size_t>> window_;  // With their bytes, by order.
  size_t window_bytes_ = 0;
  PartitionCutter cutter_;
  std::deque<Made> made_;
};

}  // namespace

std::unique_ptr<TableWriter> NewManagedWriter(const SqlTable& table, const InsertOptions& options,
                                              SegmentFolder& folder, Resources& resources,
                                              const CancelToken& cancel,
                                              std::function<void(const WrittenRows&)> commit) {
  return std::make_unique<ManagedWriter>(table, options, folder, resources, cancel,
                                         std::move(commit));
}

}  // namespace colonnade
