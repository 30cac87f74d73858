#include "scan/semi_join.h"

#include <algorithm>
#include <atomic>

#include "columns/row_mask.h"
#include "scan/part_expr.h"
#include "scan/part_fetch.h"
#include "scan/part_scan.h"

namespace colonnade {
namespace {

class KeyFilter final : public PartFilter {
 public:
  KeyFilter(const KeyCondition& condition, const PartColumns& part)
      : values_(*condition.values), key_(condition.key, part) {
    if (const LookupTable* table = key_.table()) {
      passes_.resize(table->values.size());
      values_.Test(table->values, passes_.data());
      passes_none_ = std::ranges::count(passes_, 1) == 0;
    }
    has_zones_ = key_.table() == nullptr && condition.key->type.physical() == Physical::kInt;
    is_text_ = key_.table() == nullptr && condition.key->type.physical() == Physical::kBytes;
  }

  Verdict Judge(size_t block) const override {
    const std::optional<Zone> zone = has_zones_ ? key_.ZoneOf(block) : std::nullopt;
    const bool none = passes_none_ || (zone && !values_.MayHoldBetween(zone->min, zone->max));
    return none ? Verdict::kNone : Verdict::kSome;
  }

  void Apply(BatchReader& reader) override {
    if (resting_ > 0) {
      --resting_;
      return;
    }
    const size_t before = reader.size();
    KeepFlagged(reader, before > kBatchRows / 3, [&](PartRows& rows, uint8_t* flags) {
      const Operand keys = key_.Compute(rows);
      if (keys.codes == nullptr) {
        values_.Test(keys.values, flags);
      } else {
        FlagByCode(passes_.data(), keys.codes, rows.size(), flags);
      }
    });
    // The join will drop these rows anyway, so a test that drops few is not worth its time.
    idle_batches_ = before - reader.size() <= before / 16 ? idle_batches_ + 1 : 0;
    if (idle_batches_ >= kIdleBeforeRest) resting_ = kRestBatches;
  }

  double Cost() const override { return is_text_ ? 9 : 1; }

 private:
  static constexpr size_t kIdleBeforeRest = 4;
  static constexpr size_t kRestBatches = 16;

  const KeySet& values_;
  PartExpr key_;
  std::vector<uint8_t> passes_;  // By code, if the key has codes.
  bool passes_none_ = false;
  bool has_zones_;
  bool is_text_;
  size_t idle_batches_ = 0;
  size_t resting_ = 0;
};

// Starts with every row of a part masked. Threads may keep rows of different blocks at once.
class MaskBuilder {
 public:
  void Keep(size_t batch, const Selection& rows, size_t count) {
    std::transform(rows.words(), rows.words() + Selection::kWords, &WordOf(batch * kBatchRows),
                   std::bit_not());
    count_.fetch_add(count, std::memory_order_relaxed);
  }

  void Keep(std::span<const uint32_t> rows) {
    for (const uint32_t row : rows) WordOf(row) &= ~(uint64_t{1} << row % 64);
    count_.fetch_add(rows.size(), std::memory_order_relaxed);
  }

  size_t kept() const { return count_; }

  std::shared_ptr<const RowMask> Finish(size_t rows) const {
    if (count_ == rows) return nullptr;
    RowMask::Blocks blocks;
    for (size_t i = 0; i < blocks.size(); ++i) blocks[i] = kept_[i] ? kept_[i] : Full();
    return std::make_shared<const RowMask>(std::move(blocks), rows - count_);
  }

 private:
  uint64_t& WordOf(size_t row) {
    std::shared_ptr<RowMask::BlockBits>& bits = kept_[row / kBlockRows];
    if (!bits) bits = std::make_shared<RowMask::BlockBits>(*Full());
    return (*bits)[row % kBlockRows / 64];
  }

  static const std::shared_ptr<const RowMask::BlockBits>& Full() {
    static const std::shared_ptr<const RowMask::BlockBits> kFull = [] {
      auto bits = std::make_shared<RowMask::BlockBits>();
      bits->fill(~uint64_t{0});
      return bits;
    }();
    return kFull;
  }

  std::array<std::shared_ptr<RowMask::BlockBits>, kMaxSegmentBlocks> kept_;
  std::atomic<size_t> count_ = 0;
};

void KeepFetched(const ScanSource& source, std::span<const PartCandidates> found,
                 std::span<const KeyCondition> conditions, std::span<MaskBuilder> masks,
                 const ScanContext& context) {
  context.pool.ForEach(found.size(), context.threads, [&](size_t index, size_t /*worker*/) {
    std::array<uint8_t, kBatchRows> flags;
    for (PartFetch rows(source, found[index]); rows.Next();) {
      context.cancel.ThrowIfCancelled();
      for (const auto& [key, values] : conditions) {
        if (rows.rows().empty()) break;
        values->Test(Evaluate(*key, rows.Fetch(ColumnsOf(*key))), flags.data());
        rows.Keep(flags.data());
      }
      masks[&found[index].part() - source.table->parts.data()].Keep(rows.rows());
    }
  });
}

void KeepScanned(const ScanSource& source, std::span<const KeyCondition> conditions,
                 std::span<MaskBuilder> masks, const ScanContext& context) {
  const std::vector<TablePart>& parts = source.table->parts;
  // Pieces are cut at blocks.
  const std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  const auto mask_piece = [&](size_t index, size_t /*worker*/) {
    const Piece& piece = pieces[index];
    PartScan scan(source, *piece.part);
    if (scan.SkipsAll()) return;
    for (const KeyCondition& condition : conditions) {
      scan.Add(std::make_unique<KeyFilter>(condition, scan.columns()));
    }
    scan.Start(piece.ranges);
    while (const BatchReader* rows = scan.Next()) {
      context.cancel.ThrowIfCancelled();
      masks[piece.part - parts.data()].Keep(rows->batch(), rows->selection(), rows->size());
    }
  };
  context.pool.ForEach(pieces.size(), UsefulThreads(pieces, context.threads), mask_piece);
}

}  // namespace

std::shared_ptr<const TableData> MaskRejected(const ScanSource& source,
                                              std::span<const KeyCondition> conditions,
                                              const ScanContext& context) {
  const std::vector<TablePart>& parts = source.table->parts;
  std::vector<MaskBuilder> masks(parts.size());
  if (const auto found = SearchIndexes(source, context)) {
    KeepFetched(source, *found, conditions, masks, context);
  } else {
    KeepScanned(source, conditions, masks, context);
  }
  auto table = std::make_shared<TableData>(*source.table);
  table->parts.clear();
  for (size_t i = 0; i < parts.size(); ++i) {
    if (masks[i].kept() == 0) continue;
    table->parts.emplace_back(parts[i]).mask = masks[i].Finish(parts[i].segment->rows());
  }
  return table;
}

KeySet CollectKeys(const ScanSource& source, const ExprPtr& key, size_t max_bits,
                   const ScanContext& context) {
  const std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  std::vector<std::vector<int64_t>> digests(UsefulThreads(pieces, context.threads));
  for (std::vector<int64_t>& own : digests) own.reserve(source.table->LiveRows() / digests.size());
  context.pool.ForEach(pieces.size(), digests.size(), [&](size_t index, size_t worker) {
    PartScan scan(source, *pieces[index].part);
    PartExpr keys(key, scan.columns());
    scan.Start(pieces[index].ranges);
    while (BatchReader* rows = scan.Next()) {
      context.cancel.ThrowIfCancelled();
      KeySet::Digest(keys.ComputeFlat(*rows), digests[worker]);
    }
  });
  return {key->type.physical(), digests, max_bits};
}

}  // namespace colonnade
