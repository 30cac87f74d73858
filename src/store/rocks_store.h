#pragma once

#include <filesystem>
#include <memory>

#include "base/resources.h"
#include "store/store.h"

namespace colonnade {

// Opens the embedded store in `folder`, creating it if need be. `resources` must outlive it.
// Throws kConflict if it is open already, in any process, and kUnsupported if its format is newer
// than this program's.
std::unique_ptr<Store> OpenRocksStore(const std::filesystem::path& folder, Resources& resources);

}  // namespace colonnade
