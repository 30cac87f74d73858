#pragma once

#include <memory>

#include "tables/attached_database.h"
#include "tablespace/versions/version.h"

namespace colonnade::tablespace {

// A version as a read-only database, whose tables take their ids from `store`.
std::shared_ptr<const AttachedDatabase> ForHiveQl(const OpenVersionPtr& served, Store& store);

}  // namespace colonnade::tablespace
