#include "kernels/tiny_groups.h"

#include <algorithm>
#include <atomic>

#include "columns/value_index.h"
#include "kernels/buckets.h"
#include "scan/column_summary.h"
#include "scan/part_scan.h"

namespace colonnade {
namespace {

// Fewer groups stay in the cache.
constexpr size_t kMinTinyGroups = size_t{1} << 17;
constexpr size_t kMaxRowsPerGroup = 6;
constexpr size_t kSampledRows = size_t{1} << 14;

// One thread's share of the rows: what the plan hashes, and then the accumulators' arguments.
class KeyedRows final : public BatchSource {
 public:
  KeyedRows(const GroupingPlan& plan, ScanSource source, std::span<const Piece> pieces,
            std::atomic<size_t>& taken)
      : plan_(plan), source_(std::move(source)), pieces_(pieces), taken_(taken) {}

  std::optional<Batch> Next() override {
    BatchReader* rows = part_ ? part_->scan.Next() : nullptr;
    for (; rows == nullptr; rows = part_->scan.Next()) {
      const size_t index = taken_++;
      if (index >= pieces_.size()) return std::nullopt;
      part_ = std::make_unique<OpenPart>(*this, pieces_[index]);
    }
    Batch batch{.rows = rows->size()};
    for (const Operand& key : plan_.HashedKeys(part_->scan.columns().part(), part_->keys, *rows)) {
      batch.columns.push_back(key.Flatten(batch.rows));
    }
    std::ranges::move(part_->arguments.ComputeAll(*rows).columns,
                      std::back_inserter(batch.columns));
    return batch;
  }

 private:
  struct OpenPart {
    OpenPart(const KeyedRows& owner, const Piece& piece)
        : scan(owner.source_, *piece.part),
          keys(owner.plan_.keys, scan.columns()),
          arguments(owner.plan_.arguments, scan.columns()) {
      scan.Start(piece.ranges);
    }

    PartScan scan;
    PartOutputs keys;
    PartOutputs arguments;
  };

  const GroupingPlan& plan_;
  const ScanSource source_;
  const std::span<const Piece> pieces_;
  std::atomic<size_t>& taken_;
  std::unique_ptr<OpenPart> part_;
};

bool HasTinyGroups(const GroupingPlan& plan, const ScanSource& source,
                   std::span<const Piece> pieces) {
  double groups = CountCombinations(*source.table, plan.keys);
  if (groups < kMinTinyGroups) return false;
  const auto rows = static_cast<double>(EstimateRows(source));
  if (rows < kMinTinyGroups || rows > groups * kMaxRowsPerGroup) return false;

  std::atomic<size_t> taken = 0;
  KeyedRows sample(plan, {source.table, source.filter}, pieces, taken);
  ValueIndex seen(TypeId::kBigInt);
  size_t sampled = 0;
  for (std::optional<Batch> batch; sampled < kSampledRows && (batch = sample.Next());
       sampled += batch->rows) {
    Vector hashes(TypeId::kBigInt, batch->rows);
    std::ranges::copy(HashRows(*batch, plan.hashed_count()), hashes.mutable_values<uint64_t>());
    CodeBuffer unused;
    seen.Intern(hashes, unused.data());
  }
  // Of n rows among g groups, about n * n / 2g repeat an earlier one.
  groups =
      static_cast<double>(sampled * sampled) / static_cast<double>(2 * (sampled - seen.size()) + 1);
  return groups >= kMinTinyGroups && rows <= groups * kMaxRowsPerGroup;
}

std::vector<Batch> AggregateBucket(const GroupingPlan& plan, const Batch& rows) {
  Grouping grouping(plan);
  for (const auto batches = StreamOf(rows); std::optional<Batch> batch = batches->Next();) {
    grouping.AddHashed(*batch);
  }
  std::vector<Batch> results(grouping.Seal());
  for (size_t i = 0; i < results.size(); ++i) results[i] = grouping.Result(i);
  return results;
}

}  // namespace

std::unique_ptr<BatchSource> AggregateTinyGroups(const std::shared_ptr<const GroupingPlan>& plan,
                                                 const ScanSource& source,
                                                 std::span<const Piece> pieces,
                                                 const ScanContext& context) {
  if (plan->direct || !HasTinyGroups(*plan, source, pieces)) return nullptr;
  std::atomic<size_t> taken = 0;
  std::vector<std::unique_ptr<BatchSource>> streams(std::min(pieces.size(), context.threads));
  for (auto& stream : streams) stream = std::make_unique<KeyedRows>(*plan, source, pieces, taken);
  std::optional<std::vector<Batch>> held = HoldRows(streams, context);
  if (!held) return nullptr;
  return MapBuckets(
      *std::move(held), DealByHash(plan->hashed_count()),
      [plan](const Batch& rows) { return AggregateBucket(*plan, rows); }, context);
}

}  // namespace colonnade
