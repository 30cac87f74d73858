#include "scan/semi_join.h"

#include <algorithm>
#include <array>

#include "scan/part_expr.h"
#include "scan/part_fetch.h"
#include "scan/table_masker.h"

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
      const Operand& keys = key_.Compute(rows);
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

void KeepFetched(const ScanSource& source, std::span<const PartCandidates> found,
                 std::span<const KeyCondition> conditions, TableMasker& masker,
                 const ScanContext& context) {
  context.ForEach(found.size(), [&](size_t index) {
    std::array<uint8_t, kBatchRows> flags;
    for (PartFetch rows(source, found[index]); rows.Next();) {
      context.cancel.ThrowIfCancelled();
      for (const auto& [key, values] : conditions) {
        if (rows.rows().empty()) break;
        values->Test(Evaluate(*key, rows.Fetch(ColumnsOf(*key))), flags.data());
        rows.Keep(flags.data());
      }
      masker.Keep(found[index].part(), rows.rows());
    }
  });
}

}  // namespace

std::shared_ptr<const TableData> MaskRejected(const ScanSource& source,
                                              std::span<const KeyCondition> conditions,
                                              const ScanContext& context) {
  TableMasker masker(source);
  if (const auto found = SearchIndexes(source, context)) {
    KeepFetched(source, *found, conditions, masker, context);
    return masker.Finish();
  }
  const auto add_filters = [&](PartScan& scan) {
    for (const KeyCondition& condition : conditions) {
      scan.Add(std::make_unique<KeyFilter>(condition, scan.columns()));
    }
  };
  masker.KeepScanned(add_filters, context);
  return masker.Finish();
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
