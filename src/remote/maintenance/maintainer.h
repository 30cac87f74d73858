#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "maintenance/backup/report.h"
#include "maintenance/check/report.h"
#include "maintenance/moment/job.h"
#include "remote/client/location.h"
#include "shells/workbench.h"

namespace colonnade::remote {

// What `check` and `backup` need of a database, whether it is in this process or in a server. Both
// take the admin right on all databases.
class Maintainer : public Worker {
 public:
  virtual maintenance::CheckReport Check(bool repair, const maintenance::Progress& progress) = 0;
  // The folder is on the database's machine.
  virtual maintenance::BackupReport BackUp(const std::string& folder, std::optional<uint64_t> keep,
                                           const maintenance::Progress& progress) = 0;
};

// Throws kDenied.
std::unique_ptr<Maintainer> OpenLocalMaintainer(std::shared_ptr<Instance> instance,
                                                Access access = {});

std::unique_ptr<Maintainer> MaintainerAt(OpenedLocation location);

}  // namespace colonnade::remote
