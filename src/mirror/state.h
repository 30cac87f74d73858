#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <vector>

#include "manifest/manifest.h"
#include "mirror/run.h"

namespace colonnade {

// A wide table's newest cells as they were at one position of the store.
struct MirrorState {
  // The manifest's header holds the source, the position, and each run's segments with their next
  // expiry, all as varints.
  ManifestContents Encode(const TableSchema& source) const;
  // Returns nothing if it was made from another table, or under another schema.
  static std::optional<MirrorState> Decode(const ManifestContents& contents,
                                           const TableSchema& source);

  // Chooses runs to merge, of `max_rows` live rows at most, from those whose ids are not `busy`.
  //
  // Each run is kept several times larger than all smaller ones together, and mostly live. So runs
  // number the logarithm of the table's size, and so do the times that a row is rewritten.
  std::vector<Run> ChooseMerge(const std::set<uint64_t>& busy, size_t max_rows) const;

  std::vector<Run> runs;
  Position position = 0;
  uint64_t generation = 0;  // Of the source's schema.
};

}  // namespace colonnade
