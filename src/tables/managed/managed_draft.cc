#include "tables/managed/managed_draft.h"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <utility>

#include "columns/row_mask.h"
#include "tables/catalog/catalog.h"
#include "tables/managed/indexed_columns.h"

namespace colonnade {
namespace {

constexpr std::chrono::milliseconds kCancelPoll(20);
// With kMaxSmallPartitions, it bounds what an insert rewrites of other partitions.
constexpr size_t kSmallSegmentBytes = size_t{1} << 20;

bool IsSmall(const HeldSegment& held) {
  const Segment& segment = *held.stored->segment();
  return segment.rows() < kSmallSegmentRows && segment.bytes().size() < kSmallSegmentBytes;
}

HeldSegment WithOnly(const HeldSegment& held, std::vector<uint32_t> rows) {
  std::ranges::sort(rows);
  std::vector<uint32_t> others;
  const auto count = static_cast<uint32_t>(held.stored->segment()->rows());
  std::ranges::set_difference(std::views::iota(0U, count), rows, std::back_inserter(others));
  return {held.stored, std::make_shared<const RowMask>(RowMask().With(others))};
}

}  // namespace

ManagedDraft::ManagedDraft(std::shared_ptr<ManagedTable> table, const SqlTable& seen,
                           const CancelToken& cancel)
    : table_(std::move(table)), cancel_(cancel), turn_(table_->turn_, std::defer_lock) {
  while (!turn_.try_lock_for(kCancelPoll)) cancel.ThrowIfCancelled();
  if (table_->peers_turn_) peers_turn_ = table_->peers_turn_->Lock(cancel);
  const std::scoped_lock lock(table_->mutex_);
  table_->FollowPeers();
  definition_ = table_->definition_;
  RequireSameRevision(*definition_, seen);
  state_ = table_->state_;
}

PartitionList& ManagedDraft::EditPartitions() {
  if (!edited_) edited_ = state_.listed->partitions;
  return *edited_;
}

void ManagedDraft::Remove(const RowIdSet& rows) {
  const SegmentRewriter rewriter = Rewriter(threads());
  ReplaceEach([&](const PartitionValues& key, const HeldSegment& held, size_t place) {
    return rewriter.Without(key, held, rows.RowsOf(place));
  });
}

void ManagedDraft::Clear(const PartitionSet& partitions) {
  size_t listed = 0;
  for (const PartitionValues& values : partitions) {
    state_.segments.erase(values);
    listed += this->partitions().count(values);
  }
  if (listed == 0) return;
  if (listed == this->partitions().size()) state_.segments.clear();
  const SegmentRewriter rewriter = Rewriter(threads());
  ReplaceEach([&](const PartitionValues& key, const HeldSegment& held, size_t /*place*/) {
    return IsShared(key) ? rewriter.Without(key, held, RowsIn(held, partitions))
                         : HeldSegments{held};
  });
}

WrittenRows ManagedDraft::Take(const PartitionSet& partitions, const PartitionChange& rename) {
  WrittenRows taken;
  HeldSegments shared;
  for (const auto& [key, segments] : state_.segments) {
    if (partitions.contains(key)) taken.segments[rename(key)] = segments;
    if (!IsShared(key)) continue;
    for (const HeldSegment& held : segments) {
      std::vector<uint32_t> rows = RowsIn(held, partitions);
      if (!rows.empty()) shared.push_back(WithOnly(held, std::move(rows)));
    }
  }
  SegmentRewriter rewriter = Rewriter();
  rewriter.convert = [&](Batch rows) {
    return ChangePartitionValues(std::move(rows), *definition_, rename);
  };
  if (!shared.empty()) taken.segments[{}] = rewriter.Rewrite({}, shared);
  Clear(partitions);
  return taken;
}

void ManagedDraft::Add(const WrittenRows& written) {
  for (const PartitionValues& values : written.partitions) {
    if (!values.empty() && !partitions().contains(values)) EditPartitions().try_emplace(values);
  }
  for (const auto& [key, segments] : written.segments) Append(key, segments);
  ShareSmallSegments();
}

void ManagedDraft::Append(const PartitionValues& key, const HeldSegments& segments) {
  HeldSegments& held = state_.segments[key];
  held.insert(held.end(), segments.begin(), segments.end());
  Rewriter().MergeSmallTail(key, held);
}

void ManagedDraft::ShareSmallSegments() {
  const auto has_small = [](const auto& entry) {
    return !entry.first.empty() && std::ranges::any_of(entry.second, IsSmall);
  };
  if (std::cmp_less_equal(std::ranges::count_if(state_.segments, has_small), kMaxSmallPartitions)) {
    return;
  }
  SegmentsByPartition small;
  for (auto& [key, segments] : state_.segments) {
    if (key.empty()) continue;
    std::ranges::copy_if(segments, std::back_inserter(small[key]), IsSmall);
    std::erase_if(segments, IsSmall);
  }
  Append({}, Rewriter().Share(small));
}

void ManagedDraft::Compact(const PartitionSet& partitions) {
  for (auto& [key, segments] : state_.segments) {
    const auto is_spared = [&](const HeldSegment& held) {
      // Masked rows count, since they are to go.
      return IsShared(key) ? RowsIn({held.stored}, partitions).empty() : !partitions.contains(key);
    };
    const auto chosen = std::ranges::stable_partition(segments, is_spared);
    if (chosen.empty()) continue;
    const HeldSegments made = Rewriter().Rewrite(key, chosen);
    segments.insert(segments.erase(chosen.begin(), chosen.end()), made.begin(), made.end());
  }
}

void ManagedDraft::Renew(std::span<const SegmentId> segments) {
  const SegmentRewriter rewriter = Rewriter(threads());
  ReplaceEach([&](const PartitionValues& key, const HeldSegment& held, size_t /*place*/) {
    return std::ranges::binary_search(segments, held.stored->id())
               ? rewriter.Rewrite(key, {&held, 1})
               : HeldSegments{held};
  });
}

void ManagedDraft::Repartition(const SqlTable& after, const PartitionChange& change) {
  auto table = std::make_shared<SqlTable>(*definition_);
  std::ranges::copy(std::span(after.columns).last(after.partition_columns),
                    table->columns.end() - static_cast<ptrdiff_t>(table->partition_columns));
  SegmentRewriter rewriter = Rewriter(threads());
  rewriter.after = table.get();
  rewriter.convert = [&](Batch rows) {
    return ChangePartitionValues(std::move(rows), after, change);
  };
  ReplaceEach([&](const PartitionValues& key, const HeldSegment& held, size_t /*place*/) {
    return IsShared(key) ? rewriter.Rewrite(key, {&held, 1}) : HeldSegments{held};
  });
  for (auto& [key, segments] : std::exchange(state_.segments, {})) {
    state_.segments[IsShared(key) ? key : change(key)] = std::move(segments);
  }
  definition_ = std::move(table);
}

void ManagedDraft::Redefine(std::shared_ptr<const SqlTable> table,
                            const std::function<Batch(const Batch&)>& convert) {
  const std::shared_ptr<const SqlTable> before = definition_;
  if (!convert) definition_ = table;
  if (convert || !std::ranges::includes(IndexedColumns(*before), IndexedColumns(*table))) {
    SegmentRewriter rewriter = Rewriter(threads());
    rewriter.after = table.get();
    if (convert) {
      rewriter.convert = [&](const Batch& rows) {
        Batch converted = convert(rows);
        std::ranges::copy(std::span(rows.columns).last(before->partition_columns),
                          std::back_inserter(converted.columns));
        return converted;
      };
    }
    ReplaceEach([&](const PartitionValues& key, const HeldSegment& held, size_t /*place*/) {
      return rewriter.Rewrite(key, {&held, 1});
    });
  }
  definition_ = std::move(table);
}

SegmentRewriter ManagedDraft::Rewriter(size_t calls) const {
  return {*definition_, table_->folder_, cancel_, table_->resources_.segment_bytes() / calls};
}

void ManagedDraft::ReplaceEach(const Replacement& replace) {
  std::vector<std::pair<SegmentsByPartition::value_type*, HeldSegment>> old;
  for (auto& entry : state_.segments) {
    for (HeldSegment& held : std::exchange(entry.second, {})) old.emplace_back(&entry, held);
  }
  std::vector<HeldSegments> made(old.size());
  table_->resources_.pool.ForEach(old.size(), [&](size_t i, size_t /*worker*/) {
    made[i] = replace(old[i].first->first, old[i].second, i);
  });
  for (size_t i = 0; i < old.size(); ++i) {
    std::ranges::move(made[i], std::back_inserter(old[i].first->second));
  }
}

std::vector<uint32_t> ManagedDraft::RowsIn(const HeldSegment& shared,
                                           const PartitionSet& partitions) const {
  std::vector<uint32_t> all;
  for (const auto& [values, rows] :
       FindSharedRows(*definition_, shared.AsPart(*definition_, {}), partitions)) {
    all.insert(all.end(), rows.begin(), rows.end());
  }
  return all;
}

void ManagedDraft::Commit(WriteBatch batch) {
  ManagedDraft* const only = this;
  CommitAll({&only, 1}, std::move(batch));
}

void ManagedDraft::CommitAll(std::span<ManagedDraft* const> drafts, WriteBatch batch) {
  std::vector<std::unique_lock<std::mutex>> locks;
  std::vector<ManifestContents> contents(drafts.size());
  std::vector<Manifest::Update> updates;
  std::vector<std::shared_ptr<const TableData>> data;
  for (size_t i = 0; i < drafts.size(); ++i) {
    ManagedDraft& draft = *drafts[i];
    std::erase_if(draft.state_.segments, [](const auto& entry) { return entry.second.empty(); });
    if (draft.edited_) {
      draft.state_.listed = std::make_shared<const ManagedTable::Listed>(*std::move(draft.edited_));
    }
    locks.emplace_back(draft.table_->mutex_);
    if (draft.table_->retired_) {
      Fail(ErrorCode::kNotFound, "Table `{}` was dropped", draft.definition_->name.name);
    }
    contents[i] = ManagedTable::ContentsOf(*draft.definition_, draft.state_);
    updates.push_back({draft.table_->manifest_, contents[i]});
    data.push_back(ManagedTable::DataOf(*draft.definition_, draft.state_));
  }
  Manifest::CommitAll(updates, std::move(batch));

  // Swapping leaves the old files to be deleted once the locks are gone.
  const std::scoped_lock publish(drafts.front()->table_->publish_mutex_);
  for (size_t i = 0; i < drafts.size(); ++i) {
    ManagedTable& table = *drafts[i]->table_;
    table.definition_ = drafts[i]->definition_;
    table.is_new_ = false;
    std::swap(table.state_, drafts[i]->state_);
    table.data_.swap(data[i]);
  }
}

}  // namespace colonnade
