#pragma once

#include <cstddef>
#include <limits>
#include <memory>

#include "api/instance.h"
#include "base/access.h"
#include "colonnade/database.h"

namespace colonnade {

// The public interface over a folder that this process has open, for a user with `access`. A Get or
// MultiGet throws kLimit rather than copy more than `max_get_bytes`.
std::shared_ptr<Database> OpenLocalDatabase(
    std::shared_ptr<Instance> instance, Access access = {},
    size_t max_get_bytes = std::numeric_limits<size_t>::max());

}  // namespace colonnade
