#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/resources.h"
#include "store/store.h"
#include "tables/catalog/catalog.h"
#include "tables/open_tables.h"

namespace colonnade {

// What the parts of a Warehouse share.
class WarehouseState {
 public:
  WarehouseState(const std::filesystem::path& folder, Resources& shared);

  // Commits what `edit` sets, through `write` if that is given, which runs under `mutex`.
  // Requires the change mutex, and not the other.
  void Change(const std::function<void(CatalogChange&)>& edit,
              const std::function<void(WriteBatch)>& write = nullptr);
  // Makes a committed change current. Requires both mutexes.
  void Install(const CatalogChange& change, const OpenTables::Leftovers& leftovers);

  // For the spaces of table snapshots, which no open table keeps alive. While a hold lasts they are
  // only set aside, and go with it. Both require the change mutex.
  std::shared_ptr<const void> HoldSpaces();
  void DropSpaces(const std::vector<SpaceId>& spaces);

  // These take `mutex`.
  std::shared_ptr<ManagedTable> Managed(const SqlTable& table);
  std::shared_ptr<Mirror> MirrorOf(const SqlTable& table);

  Resources& resources;
  const std::unique_ptr<Store> store;
  // Held throughout a change, which may copy a whole table, and taken before `mutex`. Either is
  // enough to read the catalog.
  std::mutex change_mutex;
  // Guards the two that follow. A statement that has fenced a wide table or has a managed one's
  // turn takes it, so whoever holds it must wait for neither.
  std::mutex mutex;
  Catalog catalog;
  OpenTables tables;
  std::atomic<uint64_t> catalog_version = 0;
  std::atomic<SessionId> last_session = 0;

 private:
  std::weak_ptr<std::vector<SpaceId>> held_spaces_;  // Guarded by change_mutex.
  std::jthread opener_;                              // Last, so that it is stopped first.
};

}  // namespace colonnade
