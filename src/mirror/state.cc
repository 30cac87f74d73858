#include "mirror/state.h"

#include <algorithm>

#include "base/coding.h"

namespace colonnade {
namespace {

// A larger ratio means fewer runs for queries to visit, and more rewriting.
constexpr size_t kSizeRatio = 4;
// A run is rewritten once one row in this many is masked.
constexpr size_t kMaxRowsPerMasked = 4;

}  // namespace

ManifestContents MirrorState::Encode(const TableSchema& source) const {
  ManifestContents contents;
  std::string& header = contents.header;
  for (const uint64_t number : {uint64_t{source.log_space}, generation, position}) {
    AppendVarint(header, number);
  }
  for (const Run& run : runs) {
    AppendVarint(header, run.parts.size());
    for (const MirrorPart& part : run.parts) {
      AppendVarint(header, part.stored->id());
      AppendVarint(header, static_cast<uint64_t>(part.next_expiry));
      contents.parts.push_back({part.stored, part.mask});
    }
  }
  return contents;
}

std::optional<MirrorState> MirrorState::Decode(const ManifestContents& contents,
                                               const TableSchema& source) {
  ByteReader header(contents.header);
  if (header.Varint() != source.log_space || header.Varint() != source.generation) return {};
  MirrorState state{.position = header.Varint(), .generation = source.generation};
  while (!header.done()) {
    Run& run = state.runs.emplace_back();
    for (uint64_t count = header.Varint(); count > 0; --count) {
      const SegmentId id = header.Varint();
      const auto part = std::ranges::lower_bound(
          contents.parts, id, {}, [](const ManifestPart& listed) { return listed.stored->id(); });
      if (part == contents.parts.end() || part->stored->id() != id) return {};
      run.parts.push_back({part->stored, part->mask, static_cast<int64_t>(header.Varint())});
    }
  }
  return state;
}

std::vector<Run> MirrorState::ChooseMerge(const std::set<uint64_t>& busy, size_t max_rows) const {
  std::vector<const Run*> by_size;
  for (const Run& run : runs) {
    if (!busy.contains(run.id)) by_size.push_back(&run);
  }
  std::ranges::sort(by_size, {}, &Run::live_rows);
  size_t chosen = 0;
  size_t smaller_rows = 0;
  for (size_t i = 0; i < by_size.size(); ++i) {
    const size_t live = by_size[i]->live_rows();
    if (smaller_rows + live > max_rows) break;
    const size_t rows = by_size[i]->rows();
    if (live <= kSizeRatio * smaller_rows || (rows - live) * kMaxRowsPerMasked > rows)
      chosen = i + 1;
    smaller_rows += live;
  }
  std::vector<Run> merge;
  for (const Run* run : std::span(by_size).first(chosen)) merge.push_back(*run);
  return merge;
}

}  // namespace colonnade
