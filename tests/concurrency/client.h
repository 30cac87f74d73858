#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "colonnade/database.h"
#include "concurrency/history.h"

namespace colonnade::races {

// Makes so many random requests of the arena, and returns those that were not refused. A step's
// name begins with its kind and a colon. No two clients with different numbers write the same
// value.
std::vector<Step> RunClient(Database& database, size_t number, uint64_t seed, size_t requests);

size_t KindsOfRequest();

// Reads every table, as one step.
Step ReadEverything(Database& database);

}  // namespace colonnade::races
