#pragma once

#include <cstddef>
#include <memory>

#include "api/instance.h"
#include "base/access.h"
#include "colonnade/table.h"

namespace colonnade {

// Throws kNotFound. The last two arguments are as for OpenLocalDatabase.
std::shared_ptr<Table> OpenLocalTable(std::shared_ptr<Instance> instance, TableName name,
                                      std::shared_ptr<const Access> access, size_t max_get_bytes);

}  // namespace colonnade
