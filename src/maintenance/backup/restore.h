#pragma once

// What is done with a folder of backups alone. Each throws kDamaged, naming the file.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "colonnade/database.h"
#include "maintenance/moment/job.h"

namespace colonnade::maintenance {

struct BackupSummary {
  uint64_t number = 0;
  int64_t time = 0;  // In nanoseconds.
  uint64_t bytes = 0;
  std::string source;
  std::string failure;  // If not empty, only the number is known.
};

// Oldest first.
std::vector<BackupSummary> ListBackups(const std::filesystem::path& folder);

struct RestoreRequest {
  std::filesystem::path folder;
  std::optional<uint64_t> number;  // With none, the latest.
  DatabaseOptions options;
};

// Reads every byte of the backup, and writes nothing.
BackupSummary VerifyBackup(const RestoreRequest& request, const CancelToken& cancel,
                           const Progress& progress = {});

// Makes `database_folder` the database of the backup, verifying every byte, as RestoreTarget says.
// It may be a cluster's URL instead: see RestoreIntoCluster.
BackupSummary Restore(const RestoreRequest& request, const std::filesystem::path& database_folder,
                      const CancelToken& cancel, const Progress& progress = {});

}  // namespace colonnade::maintenance
