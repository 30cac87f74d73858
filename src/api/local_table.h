#pragma once

#include <memory>

#include "api/instance.h"
#include "colonnade/table.h"

namespace colonnade {

// Throws kNotFound.
std::shared_ptr<Table> OpenLocalTable(std::shared_ptr<Instance> instance, TableName name);

}  // namespace colonnade
