#pragma once

#include <filesystem>

#include "base/resources.h"
#include "maintenance/backup/chunks.h"
#include "maintenance/moment/job.h"
#include "store/store.h"

namespace colonnade::maintenance {

// The steps that a restore takes for any kind of store.
struct Restoration {
  // Fills the root space of `root`, which is new and has no peers, and new spaces of `cells`, which
  // may be the same store. Its catalog then names those spaces, and `warehouse` for the old one.
  void Fill(Store& root, Store& cells, const std::filesystem::path& warehouse) const;

  const Contents& contents;
  const Chunks& chunks;
  Resources& resources;
  Job& job;
};

}  // namespace colonnade::maintenance
