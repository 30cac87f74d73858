#include "tables/managed/segment_rewriter.h"

#include <utility>

#include "columns/row_mask.h"
#include "manifest/rewriting.h"
#include "tables/managed/indexed_columns.h"

namespace colonnade {
namespace {

// A merge of the tail rewrites no more than this.
constexpr size_t kMaxMergedRows = size_t{1} << 17;
constexpr size_t kMaxMergedBytes = size_t{8} << 20;
// A segment is rewritten once more than one row in so many is masked. That costs fewer than three
// rows for each that was removed.
constexpr size_t kRowsPerMasked = 4;

// Stores all but the last `unstored` columns.
HeldSegments Write(const SegmentRewriter& how, std::vector<TablePart> parts, size_t unstored) {
  const SqlTable& after = how.after != nullptr ? *how.after : how.table;
  std::vector<Type> types = after.ColumnTypes();
  types.resize(types.size() - unstored);
  const std::vector<size_t> indexed = IndexedColumns(after);
  const auto source = ReadParts(how.table.ColumnTypes(), std::move(parts));
  const auto next = [&] {
    how.cancel.ThrowIfCancelled();
    std::optional<Batch> rows = source->Next();
    if (rows && how.convert) rows = how.convert(*std::move(rows));
    if (rows) rows->columns.resize(types.size());
    return rows;
  };
  HeldSegments made;
  for (auto& stored : WriteSegments(
           next, SegmentCutter(types, std::nullopt, how.memory_bytes, indexed), how.folder)) {
    made.push_back({std::move(stored)});
  }
  return made;
}

}  // namespace

HeldSegments SegmentRewriter::Rewrite(const PartitionValues& key,
                                      std::span<const HeldSegment> segments) const {
  std::vector<TablePart> parts;
  for (const HeldSegment& held : segments) parts.push_back(held.AsPart(table, key));
  return Write(*this, std::move(parts), key.size());
}

HeldSegments SegmentRewriter::Share(const SegmentsByPartition& segments) const {
  std::vector<TablePart> parts;
  for (const auto& [key, own] : segments) {
    for (const HeldSegment& held : own) parts.push_back(held.AsPart(table, key));
  }
  return Write(*this, std::move(parts), 0);
}

void SegmentRewriter::MergeSmallTail(const PartitionValues& key, HeldSegments& segments) const {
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
  const HeldSegments merged = Rewrite(key, std::span(segments).subspan(first));
  segments.resize(first);
  segments.insert(segments.end(), merged.begin(), merged.end());
}

HeldSegments SegmentRewriter::Without(const PartitionValues& key, HeldSegment held,
                                      std::span<const uint32_t> rows) const {
  if (rows.empty()) return {held};
  held.mask = std::make_shared<const RowMask>((held.mask ? *held.mask : RowMask()).With(rows));
  const size_t all = held.stored->segment()->rows();
  if (held.mask->count() == all) return {};
  if (held.mask->count() * kRowsPerMasked <= all) return {held};
  return Rewrite(key, {&held, 1});
}

}  // namespace colonnade
