#pragma once

#include <thread>

namespace colonnade {

class WarehouseState;

// Only an open table is pruned. So that space comes back from those that nobody uses, this thread
// opens the ones with a TTL, history or a dropped family, unless the process ends in a moment.
std::jthread OpenExpiringTablesSoon(WarehouseState& state);

}  // namespace colonnade
