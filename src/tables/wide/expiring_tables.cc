#include "tables/wide/expiring_tables.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "tables/warehouse_state.h"

namespace colonnade {
namespace {

constexpr std::chrono::seconds kDelayBeforeOpening(1);

}  // namespace

std::vector<TableName> ExpiringTables(WarehouseState& state) {
  const auto expires = [](const FamilySchema& family) {
    return family.dropped || family.ttl_seconds > 0;
  };
  std::vector<TableName> names;
  const std::scoped_lock lock(state.mutex);
  for (const auto& [name, schema] : state.catalog.wide_tables()) {
    if (schema->history_seconds > 0 || std::ranges::any_of(schema->families, expires)) {
      names.push_back(name);
    }
  }
  return names;
}

std::jthread OpenExpiringTablesSoon(WarehouseState& state) {
  return std::jthread([&state](const std::stop_token& stop) {
    std::mutex unshared;
    std::unique_lock asleep(unshared);
    std::condition_variable_any().wait_for(asleep, stop, kDelayBeforeOpening, [] { return false; });
    if (stop.stop_requested()) return;
    for (const TableName& name : ExpiringTables(state)) {
      if (stop.stop_requested()) return;
      try {
        const std::scoped_lock lock(state.mutex);
        state.tables.Wide(state.catalog, name);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): dropped, or for its user to report.
      }
    }
  });
}

}  // namespace colonnade
