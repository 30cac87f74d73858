#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "base/cancel.h"
#include "maintenance/backup/report.h"
#include "maintenance/moment/job.h"

namespace colonnade {
class Instance;
}  // namespace colonnade

namespace colonnade::maintenance {

// Adds a backup of one moment to `folder`, beside the database's other users, and then keeps only
// the last `keep` of this database. It verifies what it reads, and throws kDamaged rather than copy
// damage. A failure or a crash leaves the earlier backups as they were.
BackupReport BackUp(Instance& instance, const std::filesystem::path& folder,
                    std::optional<uint64_t> keep, const CancelToken& cancel,
                    const Progress& progress = {});

}  // namespace colonnade::maintenance
