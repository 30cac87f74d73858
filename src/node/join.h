#pragma once

#include <string>

#include "base/resources.h"
#include "tables/warehouse.h"

namespace colonnade {

// Opens the cluster that `location` names, and makes it on first use. It is empty for a folder.
ClusterStore JoinCluster(const std::string& location, Resources& resources);

}  // namespace colonnade
