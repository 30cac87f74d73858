#pragma once

#include <filesystem>
#include <optional>

namespace colonnade {

// Throws kDamaged if a database folder has lost its store. A new, empty one would take the other
// files for strays, and delete them. Throws kInvalid for a folder of backups.
void RequireStoreIfUsed(const std::filesystem::path& folder);

// Lets a closed database whose log is damaged open with the writes before the damage. Opening then
// deletes what only the later ones used, so every file is first linked into a new folder within
// `folder`, which is returned. Does nothing if no write is missing. Throws kDamaged for damage that
// this cannot get past, and kConflict if the database is open.
std::optional<std::filesystem::path> AcceptLostWrites(const std::filesystem::path& folder);

}  // namespace colonnade
