#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/input_place.h"
#include "remote/wire/operations.h"
#include "service/quota.h"
#include "store/scratch_dir.h"

namespace colonnade::remote {

// The client's files for one statement, which are removed when this goes.
class Uploads {
 public:
  Uploads(Channel& channel, const std::filesystem::path& temp_dir, Quota& bytes)
      : channel_(channel), folder_(temp_dir), bytes_(bytes, 0) {}

  // Brings here the file or folder that the user wrote as `path`.
  InputPlace Fetch(const std::string& path);

  // `message`, with the user's own names in place of the copies' paths.
  std::string WithClientNames(const std::string& message) const;

 private:
  void CopyEntries(const FileOffer& offer, const std::filesystem::path& target);
  void Copy(uint64_t entry, uint64_t reserved_bytes, const std::filesystem::path& target);

  Channel& channel_;
  ScratchDir folder_;
  Quota::Share bytes_;
  std::vector<std::pair<std::string, std::string>> client_names_;  // Each after its path here.
};

}  // namespace colonnade::remote
