#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "colonnade/database.h"

namespace colonnade {

// A database that exists, as a folder or a URL.
struct MaintenanceTarget {
  std::string location;
  DatabaseOptions options;
};

// Lets a closed database open although its log has lost acknowledged writes.
void RunAcceptLoss(const std::filesystem::path& database_folder);
// Returns whether the database is sound now.
bool RunCheck(const MaintenanceTarget& target, bool repair);

void RunBackup(const MaintenanceTarget& target, const std::string& backups,
               std::optional<uint64_t> keep);
void RunListBackups(const std::filesystem::path& backups);

// With no number, these take the latest backup.
void RunVerifyBackup(const std::filesystem::path& backups, std::optional<uint64_t> number,
                     const DatabaseOptions& options);
void RunRestore(const std::filesystem::path& backups, std::optional<uint64_t> number,
                const std::filesystem::path& database_folder, const DatabaseOptions& options);

}  // namespace colonnade
