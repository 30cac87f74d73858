#pragma once

#include <thread>
#include <vector>

#include "tables/sql_table.h"

namespace colonnade {

class WarehouseState;

// The wide tables whose cells or history die without a write.
std::vector<TableName> ExpiringTables(WarehouseState& state);

// Only an open table is pruned. So that space comes back from those that nobody uses, this thread
// opens the ones with a TTL, history or a dropped family, unless the process ends in a moment.
std::jthread OpenExpiringTablesSoon(WarehouseState& state);

}  // namespace colonnade
