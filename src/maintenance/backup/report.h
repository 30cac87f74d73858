#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace colonnade::maintenance {

struct BackupReport {
  uint64_t number = 0;
  uint64_t bytes = 0;          // Of all that the backup holds, before compression.
  uint64_t written_bytes = 0;  // Of the files that were added for it.
  uint64_t removed_backups = 0;
  uint64_t freed_bytes = 0;
  std::vector<std::string> notices;
};

}  // namespace colonnade::maintenance
