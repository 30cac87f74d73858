#pragma once

#include <filesystem>
#include <string_view>

#include "store/scratch_dir.h"

namespace colonnade {

// Notes in the temporary folder where unfinished files lie outside it, so that the next open
// removes those that a crash leaves. The notes go with this object, and are not synced.
class OutsideDrafts {
 public:
  static constexpr std::string_view kParentPrefix = ".colonnade-";

  explicit OutsideDrafts(const std::filesystem::path& temp_dir) : notes_(temp_dir) {}

  // The name of the parent of `folder` must begin with kParentPrefix.
  void Note(const std::filesystem::path& folder);

  // Removes each noted folder, and its parent if that is then empty.
  static void RemoveAll(const std::filesystem::path& temp_dir);

 private:
  ScratchDir notes_;
};

}  // namespace colonnade
