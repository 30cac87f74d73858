#include "tables/managed/managed_writer.h"

#include <algorithm>
#include <deque>

#include "kernels/group_table.h"
#include "manifest/rewriting.h"
#include "tables/managed/indexed_columns.h"

namespace colonnade {
namespace {

constexpr size_t kMaxPartitionsWritten = 100'000;
constexpr size_t kMaxWindowBytes = size_t{32} << 20;

// Three stages overlap. Batches wait in a window that puts them in order; one thread at a time
// feeds the oldest to the partitions' writers; and full writers are encoded outside any lock.
class ManagedWriter final : public TableWriter {
 public:
  ManagedWriter(const SqlTable& table, const InsertOptions& options, SegmentFolder& folder,
                Resources& resources, const CancelToken& cancel,
                std::function<void(const Partitions&)> commit)
      : types_(table.ColumnTypes()),
        stored_types_(std::span(types_).first(table.data_columns().size())),
        indexed_columns_(IndexedColumns(table)),
        folder_(folder),
        resources_(resources),
        cancel_(cancel),
        commit_(std::move(commit)),
        partition_ids_(std::span(types_).last(table.partition_columns)) {
    if (options.partition) named_[*options.partition];
    if (table.partition_columns == 0) named_[{}];
  }

  void Append(const Batch& rows, uint64_t order) override {
    cancel_.ThrowIfCancelled();
    const size_t bytes = rows.ByteSize();
    std::unique_lock lock(mutex_);
    window_.emplace(order, std::pair(rows, bytes));
    window_bytes_ += bytes;
    std::vector<FullWriter> full;
    while (window_bytes_ > std::min(kMaxWindowBytes, resources_.sort_bytes() / 2)) FeedOldest(full);
    lock.unlock();
    for (FullWriter& writer : full) Encode(writer);
  }

  void Commit() override {
    std::vector<FullWriter> full;
    while (!window_.empty()) FeedOldest(full);
    for (Target& target : targets_) Cut(target, full);
    resources_.pool.ForEach(full.size(), [&](size_t i, size_t /*worker*/) { Encode(full[i]); });
    const std::vector<Vector> keys = partition_ids_.Keys();
    for (size_t id = 0; id < targets_.size(); ++id) {
      std::vector<Value> values;
      for (const Vector& key : keys) values.push_back(key.Get(id));
      for (auto& stored : targets_[id].segments) named_[values].segments.push_back({stored});
    }
    commit_(named_);
  }

 private:
  struct Target {
    SegmentCutter cutter;
    std::deque<std::shared_ptr<StoredSegment>> segments;
  };
  struct FullWriter {
    SegmentWriter writer;
    SegmentId id;  // Taken in row order, since a table's segments are read in order of id.
    std::shared_ptr<StoredSegment>* place;
  };

  void Encode(FullWriter& full) {
    cancel_.ThrowIfCancelled();
    *full.place = folder_.Add(full.id, std::move(full.writer).Finish(), SegmentFolder::Write::kNow);
  }

  void Queue(Target& target, SegmentWriter writer, std::vector<FullWriter>& full) {
    full.push_back({std::move(writer), folder_.NewId(), &target.segments.emplace_back()});
  }

  void Cut(Target& target, std::vector<FullWriter>& full) {
    held_bytes_ -= target.cutter.bytes();
    if (std::optional<SegmentWriter> writer = target.cutter.Cut())
      Queue(target, *std::move(writer), full);
  }

  void Feed(size_t partition, const Batch& rows, std::vector<FullWriter>& full) {
    Target& target = targets_[partition];
    held_bytes_ -= target.cutter.bytes();
    for (SegmentWriter& writer : target.cutter.Append(rows)) Queue(target, std::move(writer), full);
    held_bytes_ += target.cutter.bytes();
  }

  void FeedOldest(std::vector<FullWriter>& full) {
    auto [rows, bytes] = std::move(window_.extract(window_.begin()).mapped());
    window_bytes_ -= bytes;
    if (rows.rows == 0) return;
    const std::vector<uint32_t> partition_of = TakePartitions(rows);
    if (std::ranges::count(partition_of, partition_of.front()) == std::ssize(partition_of)) {
      Feed(partition_of.front(), rows, full);
    } else {
      std::map<uint32_t, std::vector<uint32_t>> rows_of;
      for (uint32_t row = 0; row < rows.rows; ++row) rows_of[partition_of[row]].push_back(row);
      for (const auto& [partition, picked] : rows_of) Feed(partition, rows.Take(picked), full);
    }
    if (held_bytes_ <= resources_.segment_bytes()) return;
    // Cutting those above the mean frees most of the memory and makes no tiny segments.
    const size_t mean = held_bytes_ / targets_.size();
    for (Target& target : targets_) {
      if (target.cutter.bytes() >= mean) Cut(target, full);
    }
  }

  // Removes the partition columns, and returns each row's place in targets_.
  std::vector<uint32_t> TakePartitions(Batch& rows) {
    std::vector<Operand> keys;
    for (Vector& column : std::span(rows.columns).subspan(stored_types_.size()))
      keys.push_back({column});
    rows.columns.resize(stored_types_.size());
    std::vector<uint32_t> partition_of(rows.rows);
    partition_ids_.Find(keys, rows.rows, partition_of.data());
    if (partition_ids_.size() > kMaxPartitionsWritten) {
      Fail(ErrorCode::kLimit, "One statement may write at most {} partitions",
           kMaxPartitionsWritten);
    }
    while (targets_.size() < partition_ids_.size()) {
      // Every thread may be encoding a full writer at once.
      const size_t share = resources_.segment_bytes() / resources_.pool.threads();
      targets_.push_back({SegmentCutter(stored_types_, std::nullopt, share, indexed_columns_)});
    }
    return partition_of;
  }

  const std::vector<Type> types_;
  const std::span<const Type> stored_types_;
  const std::vector<size_t> indexed_columns_;
  SegmentFolder& folder_;
  Resources& resources_;
  const CancelToken& cancel_;
  const std::function<void(const Partitions&)> commit_;
  Partitions named_;

  // Guards all that follows.
  std::mutex mutex_;
  std::multimap<uint64_t, std::pair<Batch, size_t>> window_;  // With their bytes, by order.
  size_t window_bytes_ = 0;
  GroupTable partition_ids_;
  std::deque<Target> targets_;
  size_t held_bytes_ = 0;  // By the targets' cutters.
};

}  // namespace

std::unique_ptr<TableWriter> NewManagedWriter(const SqlTable& table, const InsertOptions& options,
                                              SegmentFolder& folder, Resources& resources,
                                              const CancelToken& cancel,
                                              std::function<void(const Partitions&)> commit) {
  return std::make_unique<ManagedWriter>(table, options, folder, resources, cancel,
                                         std::move(commit));
}

}  // namespace colonnade
