#pragma once

#include <filesystem>
#include <set>

namespace colonnade::tablespace {

// Removes what unfinished deploys left in `parent`. Anything not named as a version stays.
void RemoveUnrecordedVersions(const std::filesystem::path& parent,
                              const std::set<std::filesystem::path>& recorded,
                              std::filesystem::file_time_type made_before);

}  // namespace colonnade::tablespace
