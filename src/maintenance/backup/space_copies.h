#pragma once

// Between a store's spaces and chunks, through the Store interface alone.

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "maintenance/backup/chunks.h"
#include "maintenance/moment/job.h"
#include "store/store.h"

namespace colonnade::maintenance {

using EntryFilter = std::function<bool(SpaceId space, std::string_view key)>;

// An entry's key and size decide whether it starts a chunk. So a change alters only the chunk that
// it falls in, however the work is shared out.
std::vector<SpaceCopy> CopySpaces(const Store& store, const Snapshot& snapshot,
                                  std::span<const SpaceId> spaces, const EntryFilter& wanted,
                                  Chunks& chunks, Job& job);

// Writes each copy into the empty space that it names. Not synced.
void FillSpaces(Store& store, std::span<const SpaceCopy> copies, const Chunks& chunks, Job& job);

}  // namespace colonnade::maintenance
