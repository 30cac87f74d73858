#pragma once

// What races the arena's clients, and must change none of their answers. Each goes on until `stop`
// is requested, and returns how many commands it ran.

#include <cstddef>
#include <cstdint>
#include <stop_token>

#include "colonnade/database.h"
#include "shells/workbench.h"

namespace colonnade::races {

// Alters, disables, compacts, copies and maps the arena's tables.
size_t ChangeDefinitions(Database& database, Workbench& workbench, uint64_t seed,
                         const std::stop_token& stop);

// Creates, truncates and drops two other tables.
size_t ReplaceOtherTables(Database& database, const std::stop_token& stop);

// Uses those two. A table must show each of these statements whole or not at all.
size_t UseOtherTables(Database& database, uint64_t seed, const std::stop_token& stop);

}  // namespace colonnade::races
