#include "store/outside_drafts.h"

#include <unistd.h>

#include "base/file.h"

namespace colonnade {

void OutsideDrafts::Note(const std::filesystem::path& folder) {
  if (::symlink(std::filesystem::absolute(folder).c_str(), notes_.NewFileName().c_str()) != 0) {
    FailWithErrno("write in", notes_.path());
  }
}

void OutsideDrafts::RemoveAll(const std::filesystem::path& temp_dir) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  for (const fs::path& note : fs::recursive_directory_iterator(temp_dir, ignored)) {
    const fs::path folder = fs::read_symlink(note, ignored);
    if (folder.filename().native().starts_with('.') ||
        !folder.parent_path().filename().native().starts_with(kParentPrefix)) {
      continue;
    }
    fs::remove_all(folder, ignored);
    fs::remove(folder.parent_path(), ignored);
  }
}

}  // namespace colonnade
