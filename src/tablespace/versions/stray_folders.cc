#include "tablespace/versions/stray_folders.h"

#include <absl/strings/numbers.h>

#include <string_view>

#include "tablespace/versions/version_numbers.h"

namespace colonnade::tablespace {
namespace {

bool IsNamedAsVersion(std::string_view folder) {
  VersionNumber number = 0;
  const size_t dash = folder.find('-');
  return dash != std::string_view::npos && absl::SimpleAtoi(folder.substr(0, dash), &number) &&
         CouldNumberDeploy(number);
}

}  // namespace

void RemoveUnrecordedVersions(const std::filesystem::path& parent,
                              const std::set<std::filesystem::path>& recorded,
                              std::filesystem::file_time_type made_before) {
  std::error_code ignored;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(parent, ignored)) {
    if (IsNamedAsVersion(path.filename().native()) && !recorded.contains(path) &&
        std::filesystem::last_write_time(path, ignored) < made_before) {
      std::filesystem::remove_all(path, ignored);
    }
  }
}

}  // namespace colonnade::tablespace
