// A row with less merit than its group's last place cannot be a leader.

#include "kernels/group_leaders.h"

#include <algorithm>
#include <array>

#include "base/buffer.h"
#include "kernels/key_numbering.h"
#include "kernels/row_order.h"
#include "scan/table_masker.h"

namespace colonnade {
namespace {

// Places are kept sorted, which is quick only for a few.
constexpr size_t kMaxPlaces = 128;
constexpr size_t kMinRowsPerPlace = 3;

// The group and the merit of some rows of one part.
class Entrants {
 public:
  Entrants(const Leaders& leaders, const KeyNumbering& numbering, const PartColumns& part)
      : leaders_(leaders),
        numbering_(numbering),
        part_(part.part()),
        keys_(leaders.group_keys, part),
        sort_key_(leaders.sort_key, part) {}

  void Read(PartRows& rows) {
    numbering_.Encode(part_, keys_, rows, groups.data());
    FindMerits(sort_key_.ComputeFlat(rows), {0, leaders_.descending, leaders_.nulls_first},
               merits.data());
  }

  CodeBuffer groups;
  std::array<uint64_t, kBatchRows> merits;

 private:
  const Leaders& leaders_;
  const KeyNumbering& numbering_;
  const TablePart& part_;
  PartOutputs keys_;
  PartExpr sort_key_;
};

// The greatest merits of each group, in ascending order. A free place has 0.
class Standings {
 public:
  Standings(size_t groups, const Leaders& leaders)
      : groups_(groups),
        places_(leaders.places),
        distinct_(leaders.ties_share_a_place),
        merits_(Buffer<uint64_t>::Sparse(groups * places_)) {}

  uint64_t LastOf(uint32_t group) const { return merits_[group * places_]; }

  void Enter(size_t group, uint64_t merit) {
    uint64_t* const last = &merits_[group * places_];
    if (merit <= *last) return;
    if (distinct_ && std::find(last, last + places_, merit) != last + places_) return;
    uint64_t* place = last;
    for (; place + 1 != last + places_ && place[1] < merit; ++place) place[0] = place[1];
    *place = merit;
  }

  void Merge(const Standings& other) {
    for (size_t group = 0; group < groups_; ++group) {
      for (size_t i = 0; i < places_; ++i) Enter(group, other.merits_[group * places_ + i]);
    }
  }

 private:
  size_t groups_;
  size_t places_;
  bool distinct_;
  Buffer<uint64_t> merits_;
};

class LeaderFilter final : public PartFilter {
 public:
  LeaderFilter(const Leaders& leaders, const KeyNumbering& numbering, const Standings& standings,
               const PartColumns& part)
      : entrants_(leaders, numbering, part), standings_(standings) {}

  Verdict Judge(size_t /*block*/) const override { return Verdict::kSome; }

  void Apply(BatchReader& reader) override {
    KeepFlagged(reader, reader.nearly_full(), [this](PartRows& rows, uint8_t* flags) {
      entrants_.Read(rows);
      for (size_t i = 0, count = rows.size(); i < count; ++i) {
        flags[i] = entrants_.merits[i] >= standings_.LastOf(entrants_.groups.data()[i]) ? 1 : 0;
      }
    });
  }

  double Cost() const override { return 9; }

 private:
  Entrants entrants_;
  const Standings& standings_;
};

}  // namespace

std::shared_ptr<const TableData> MaskFollowers(const ScanSource& source, const Leaders& leaders,
                                               const ScanContext& context) {
  if (leaders.places > kMaxPlaces) return nullptr;
  const std::vector<Piece> pieces = SplitForThreads(source, context.threads);
  const size_t threads = UsefulThreads(pieces, context.threads);
  const size_t max_groups =
      std::min<size_t>({EstimateRows(source) / kMinRowsPerPlace,
                        context.memory_bytes / threads / sizeof(uint64_t), INT32_MAX}) /
      leaders.places;
  const std::optional<size_t> listed =
      KeyNumbering::CostOf(leaders.group_keys, *source.table, pieces);
  if (!listed || *listed > max_groups * leaders.places) return nullptr;
  const KeyNumbering numbering(leaders.group_keys, *source.table, pieces);
  const uint64_t groups = numbering.size().value_or(UINT64_MAX);
  if (groups > max_groups) return nullptr;

  const ScanSource uncounted{source.table, source.filter};
  std::vector<Standings> standings;
  standings.reserve(threads);
  for (size_t i = 0; i < threads; ++i) standings.emplace_back(groups, leaders);
  context.pool.ForEach(pieces.size(), threads, [&](size_t index, size_t worker) {
    PartScan scan(uncounted, *pieces[index].part);
    scan.Start(pieces[index].ranges);
    const auto entrants = std::make_unique<Entrants>(leaders, numbering, scan.columns());
    while (BatchReader* rows = scan.Next()) {
      context.cancel.ThrowIfCancelled();
      entrants->Read(*rows);
      for (size_t i = 0, count = rows->size(); i < count; ++i) {
        standings[worker].Enter(entrants->groups.data()[i], entrants->merits[i]);
      }
    }
  });
  for (; standings.size() > 1; standings.pop_back()) standings.front().Merge(standings.back());

  TableMasker masker(source);
  const auto add_filter = [&](PartScan& scan) {
    scan.Add(std::make_unique<LeaderFilter>(leaders, numbering, standings.front(), scan.columns()));
  };
  masker.KeepScanned(add_filter, context);
  return masker.Finish();
}

}  // namespace colonnade
