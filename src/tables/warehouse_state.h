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
#include "store/kept_copy.h"
#include "store/store.h"
#include "tables/catalog/catalog.h"
#include "tables/open_tables.h"

namespace colonnade {

// What the parts of a Warehouse share.
class WarehouseState {
 public:
  // The right to change the catalog, which is current when it begins. That is also enough to read
  // it. It lasts throughout a change, which may copy a whole table, and is taken before `mutex`.
  class ChangeTurn {
   public:
    explicit ChangeTurn(WarehouseState& state)
        : own_(state.change_mutex_), peers_(state.copy_, CancelToken()) {}

   private:
    const std::scoped_lock<std::mutex> own_;
    const KeptCopy::Turn peers_;
  };

  WarehouseState(const std::filesystem::path& folder, Resources& shared, ClusterStore cluster);

  // Brings in what peers have changed.
  void Refresh() {
    copy_.Refresh();
    if (refresh_attached) refresh_attached();
  }
  // Does that, and takes `mutex`.
  [[nodiscard]] std::unique_lock<std::mutex> Look() {
    Refresh();
    return std::unique_lock(mutex);
  }

  // Commits what `edit` sets, through `write` if that is given, which runs under `mutex`.
  // Requires the turn, and not the mutex.
  void Change(const std::function<void(CatalogChange&)>& edit,
              const std::function<void(WriteBatch)>& write = nullptr);
  // The steps of that. The first requires the turn. The second makes a committed change current,
  // and requires both.
  void AddToBatch(const CatalogChange& change, WriteBatch& batch);
  void Install(const CatalogChange& change, const OpenTables::Leftovers& leftovers);

  // For the spaces of table snapshots, which no open table keeps alive. While a hold lasts they are
  // only set aside, and go with it. Both require the turn.
  std::shared_ptr<const void> HoldSpaces();
  void DropSpaces(const std::vector<SpaceId>& spaces);

  // These Look.
  std::shared_ptr<ManagedTable> Managed(const SqlTable& table);
  std::shared_ptr<Mirror> MirrorOf(const SqlTable& table);

  Resources& resources;
  const std::unique_ptr<Store> own_store;  // Only if `store` has peers.
  const std::unique_ptr<Store> store;
  const std::string storage;
  std::function<void()> refresh_attached;  // Set only while no other thread can look.
  // Guards the two that follow. A statement that has fenced a wide table or has a managed one's
  // turn takes it, so whoever holds it must wait for neither.
  std::mutex mutex;
  Catalog catalog;
  OpenTables tables;
  std::atomic<uint64_t> catalog_version = 0;
  std::atomic<SessionId> last_session = 0;

 private:
  void Follow(const Snapshot* at);

  std::mutex change_mutex_;
  KeptCopy copy_;
  std::weak_ptr<std::vector<SpaceId>> held_spaces_;  // Guarded by the turn.
  std::jthread opener_;                              // Last, so that it is stopped first.
};

}  // namespace colonnade
