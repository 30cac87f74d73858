#include "tables/wide/expiring_tables.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <vector>

#include "base/sleep.h"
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
    if (!SleepUnlessStopped(stop, kDelayBeforeOpening)) return;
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
