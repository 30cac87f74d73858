#pragma once

#include <memory>
#include <string>
#include <variant>

#include "api/instance.h"
#include "remote/client/pool.h"

namespace colonnade::remote {

using OpenedLocation = std::variant<std::shared_ptr<Instance>, std::shared_ptr<Pool>>;

// Whether `location` reads as HOST:PORT, and no folder has that name.
bool IsBareAddress(const std::string& location);

// Connects to the server that `location` names or that has that folder open, or else opens the
// folder. Throws as Database::Open does.
OpenedLocation OpenLocation(const std::string& location, const DatabaseOptions& options);

std::shared_ptr<Database> DatabaseAt(OpenedLocation location);

}  // namespace colonnade::remote
