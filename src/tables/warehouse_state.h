#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>

#include "base/resources.h"
#include "store/store.h"
#include "tables/catalog.h"
#include "tables/open_tables.h"

namespace colonnade {

// What the parts of a Warehouse share.
class WarehouseState {
 public:
  // Holds both mutexes.
  class ChangeLock {
   public:
    explicit ChangeLock(WarehouseState& state) : changes_(state.change_mutex), all_(state.mutex) {}

   private:
    std::scoped_lock<std::mutex> changes_;
    std::scoped_lock<std::mutex> all_;
  };

  WarehouseState(const std::filesystem::path& folder, Resources& shared);

  // Commits what `edit` does to a copy of the catalog, through `write` if that is given.
  // Requires both mutexes.
  void Change(const std::function<void(Catalog&, WriteBatch&)>& edit,
              const std::function<void(WriteBatch)>& write = nullptr);
  // Makes current a catalog that has been committed. Requires both mutexes.
  void Install(Catalog next);

  Resources& resources;
  const std::unique_ptr<Store> store;
  // Held throughout a change, which may copy a whole table, and taken before `mutex`. Either is
  // enough to read the catalog.
  std::mutex change_mutex;
  std::mutex mutex;  // Guards the two that follow.
  Catalog catalog;
  OpenTables tables;
  std::atomic<uint64_t> catalog_version = 0;
};

}  // namespace colonnade
