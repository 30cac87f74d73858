#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "tables/warehouse.h"

namespace colonnade {

// A statement that writes this many rows is a load, and prepares its table as an import does.
inline constexpr uint64_t kRowsOfALoad = 100'000;

// After a load, does what the first query would otherwise wait for. The rows are committed by then,
// so a failure must not look like the load's: it is added to `notices`.
void PrepareForQueries(const std::shared_ptr<const SqlTable>& table, Warehouse& warehouse,
                       const CancelToken& cancel, std::vector<std::string>& notices);

}  // namespace colonnade
