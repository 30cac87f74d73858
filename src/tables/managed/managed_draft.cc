#include "tables/managed/managed_draft.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "manifest/rewriting.h"
#include "tables/catalog/catalog.h"
#include "tables/managed/indexed_columns.h"

namespace colonnade {
namespace {

// An insert rewrites no more than this of what was there before.
constexpr size_t kMaxMergedRows = size_t{1} << 17;
constexpr size_t kMaxMergedBytes = size_t{8} << 20;
// A segment is rewritten once more than one row in so many is masked. That costs fewer than three
// rows for each that was removed.
constexpr size_t kRowsPerMasked = 4;
constexpr std::chrono::milliseconds kCancelPoll(20);

std::vector<Type> StoredTypes(const SqlTable& table) {
  std::vector<Type> types = table.ColumnTypes();
  types.resize(table.data_columns().size());
  return types;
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
  stored_types_ = StoredTypes(*definition_);
  indexed_columns_ = IndexedColumns(*definition_);
  partitions_ = table_->partitions_;
}

void ManagedDraft::Clear(const Partitions& written) {
  for (const auto& [values, partition] : written) partitions_[values].segments.clear();
}

void ManagedDraft::Add(const Partitions& written) {
  for (const auto& [values, partition] : written) {
    Segments& held = partitions_[values].segments;
    held.insert(held.end(), partition.segments.begin(), partition.segments.end());
    MergeSmallTail(held);
  }
}

void ManagedDraft::Remove(const RowIdSet& rows) {
  ReplaceEach([&](HeldSegment held, size_t place) -> Segments {
    const std::vector<uint32_t> removed = rows.RowsOf(place);
    if (removed.empty()) return {held};
    held.mask = std::make_shared<const RowMask>((held.mask ? *held.mask : RowMask()).With(removed));
    const size_t all = held.stored->segment()->rows();
    if (held.mask->count() == all) return {};
    if (held.mask->count() * kRowsPerMasked <= all) return {held};
    return Rewritten({&held, 1}, table_->resources_.pool.threads());
  });
}

void ManagedDraft::Compact(HeldPartition& partition) {
  partition.segments = Rewritten(partition.segments);
}

void ManagedDraft::Redefine(std::shared_ptr<const SqlTable> table,
                            const std::function<Batch(const Batch&)>& convert) {
  std::vector<Type> types = StoredTypes(*table);
  const std::vector<size_t> was_indexed = std::exchange(indexed_columns_, IndexedColumns(*table));
  const size_t threads = table_->resources_.pool.threads();
  if (convert) {
    ReplaceEach([&](const HeldSegment& held, size_t /*place*/) {
      return Rewritten({&held, 1}, threads, types, convert);
    });
  }
  definition_ = std::move(table);
  stored_types_ = std::move(types);
  if (!convert && !std::ranges::includes(was_indexed, indexed_columns_)) {
    ReplaceEach(
        [&](const HeldSegment& held, size_t /*place*/) { return Rewritten({&held, 1}, threads); });
  }
}

void ManagedDraft::ReplaceEach(const std::function<Segments(const HeldSegment&, size_t)>& replace) {
  std::vector<std::pair<Segments*, HeldSegment>> old;
  for (auto& [values, partition] : partitions_) {
    for (HeldSegment& held : partition.segments) old.emplace_back(&partition.segments, held);
    partition.segments.clear();
  }
  std::vector<Segments> made(old.size());
  table_->resources_.pool.ForEach(
      old.size(), [&](size_t i, size_t /*worker*/) { made[i] = replace(old[i].second, i); });
  for (size_t i = 0; i < old.size(); ++i) {
    old[i].first->insert(old[i].first->end(), made[i].begin(), made[i].end());
  }
}

void ManagedDraft::MergeSmallTail(Segments& segments) const {
  // A segment joins the merge unless it is more than twice all that follow it, so each row is
  // rewritten a logarithmic number of times.
  size_t first = segments.size();
  for (size_t rows = 0, bytes = 0; first > 0; --first) {
    const Segment& segment = *segments[first - 1].stored->segment();
    if (rows > 0 && segment.rows() > 2 * rows) break;
    rows += segment.rows();
    bytes += segment.bytes().size();
    if (rows > kMaxMergedRows || bytes > kMaxMergedBytes) break;
  }
  if (segments.size() - first < 2) return;
  const Segments merged = Rewritten(std::span(segments).subspan(first));
  segments.resize(first);
  segments.insert(segments.end(), merged.begin(), merged.end());
}

ManagedDraft::Segments ManagedDraft::Rewritten(std::span<const HeldSegment> segments,
                                               size_t memory_share) const {
  return Rewritten(segments, memory_share, stored_types_, [](const Batch& rows) { return rows; });
}

ManagedDraft::Segments ManagedDraft::Rewritten(
    std::span<const HeldSegment> segments, size_t memory_share, std::span<const Type> types,
    const std::function<Batch(const Batch&)>& convert) const {
  std::vector<TablePart> parts;
  for (const HeldSegment& held : segments) parts.push_back(held.AsPart(stored_types_.size()));
  const auto source = ReadParts(stored_types_, std::move(parts));
  const auto next = [&]() -> std::optional<Batch> {
    cancel_.ThrowIfCancelled();
    const std::optional<Batch> rows = source->Next();
    return rows ? std::optional(convert(*rows)) : std::nullopt;
  };
  SegmentCutter cutter(types, std::nullopt, table_->resources_.segment_bytes() / memory_share,
                       indexed_columns_);
  Segments made;
  for (auto& stored : WriteSegments(next, std::move(cutter), table_->folder_)) {
    made.push_back({std::move(stored)});
  }
  return made;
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
    const ManagedDraft& draft = *drafts[i];
    locks.emplace_back(draft.table_->mutex_);
    if (draft.table_->retired_) {
      Fail(ErrorCode::kNotFound, "Table `{}` was dropped", draft.definition_->name.name);
    }
    contents[i] = ManagedTable::ContentsOf(*draft.definition_, draft.partitions_);
    updates.push_back({draft.table_->manifest_, contents[i]});
    data.push_back(ManagedTable::DataOf(*draft.definition_, draft.partitions_));
  }
  Manifest::CommitAll(updates, std::move(batch));

  // Swapping leaves the old files to be deleted once the locks are gone.
  const std::scoped_lock publish(drafts.front()->table_->publish_mutex_);
  for (size_t i = 0; i < drafts.size(); ++i) {
    ManagedTable& table = *drafts[i]->table_;
    table.definition_ = drafts[i]->definition_;
    table.is_new_ = false;
    table.partitions_.swap(drafts[i]->partitions_);
    table.data_.swap(data[i]);
  }
}

}  // namespace colonnade
