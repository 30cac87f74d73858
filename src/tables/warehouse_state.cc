#include "tables/warehouse_state.h"

#include <utility>

#include "base/file.h"
#include "store/outside_drafts.h"
#include "store/rocks_store.h"
#include "tables/catalog/catalog_entries.h"
#include "tables/damaged_folder.h"
#include "tables/peer_keys.h"
#include "tables/wide/expiring_tables.h"

namespace colonnade {
namespace {

std::unique_ptr<Store> OpenFolder(const std::filesystem::path& folder, Resources& resources) try {
  namespace fs = std::filesystem;
  fs::create_directories(folder);
  // Opening empties the temporary folder, which in a stranger's folder would lose their files.
  if (!fs::exists(folder / "store") && fs::exists(resources.temp_dir)) {
    Fail(ErrorCode::kInvalid,
         "{} is not a Colonnade database, as it has no store/. Name a new or empty folder. If it "
         "was one, restore it from a backup. If a restore into it was interrupted, run that again.",
         folder.string());
  }
  RequireStoreIfUsed(folder);
  std::unique_ptr<Store> store = OpenRocksStore(folder / "store", resources);
  OutsideDrafts::RemoveAll(resources.temp_dir);
  // The temporary folder is made last. Without it, the first open may have been cut short.
  if (fs::remove_all(resources.temp_dir) == 0) SyncPath(folder / "store");
  fs::create_directory(resources.temp_dir);
  return store;
} catch (const std::filesystem::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot use {} as a database: {}", folder.string(), error.code().message());
}

std::unique_ptr<Store> OpenCache(const std::filesystem::path& folder, Resources& resources) {
  try {
    return OpenFolder(folder, resources);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kConflict) throw;
  }
  std::error_code reported_next;
  std::filesystem::remove_all(folder, reported_next);
  return OpenFolder(folder, resources);
}

}  // namespace

WarehouseState::WarehouseState(const std::filesystem::path& folder, Resources& shared,
                               ClusterStore cluster)
    : resources(shared),
      own_store(cluster.store ? OpenCache(folder, shared) : nullptr),
      store(cluster.store ? std::move(cluster.store) : OpenFolder(folder, shared)),
      storage(std::move(cluster.storage)),
      tables(*store, own_store ? *own_store : *store, std::filesystem::absolute(folder), storage,
             shared),
      copy_(*store, Store::kRootSpace, peer_keys::kCatalog,
            std::bind_front(&WarehouseState::Follow, this)) {
  copy_.Load();
  tables.Sweep(catalog);
  if (!own_store) opener_ = OpenExpiringTablesSoon(*this);
}

void WarehouseState::Follow(const Snapshot* at) {
  const Catalog stored(*store, at);
  const std::scoped_lock lock(mutex);
  const CatalogChange change(catalog, ChangeBetween(catalog.entries(), stored.entries()));
  tables.Follow(change);
  catalog.Apply(change.entries());
  ++catalog_version;
}

void WarehouseState::AddToBatch(const CatalogChange& change, WriteBatch& batch) {
  WriteEntries(change.entries(), batch);
  if (batch.write_bytes() > 0) copy_.Stamp(batch);
}

void WarehouseState::Change(const std::function<void(CatalogChange&)>& edit,
                            const std::function<void(WriteBatch)>& write) {
  CatalogChange change(catalog);
  edit(change);
  WriteBatch batch;
  AddToBatch(change, batch);

  std::unique_lock lock(mutex);
  const OpenTables::Leftovers leftovers = tables.FindLeftovers(change);
  if (write) {
    write(std::move(batch));
  } else {
    store->Commit(batch);
  }
  Install(change, leftovers);
  lock.unlock();
  // Whoever still holds one must not write to it and be told that all is well.
  for (const std::shared_ptr<WideTable>& table : leftovers.wide_tables) {
    table->SetEnabled(false, [](const TableSchema&, WriteBatch&) {});
  }
}

void WarehouseState::Install(const CatalogChange& change, const OpenTables::Leftovers& leftovers) {
  catalog.Apply(change.entries());
  ++catalog_version;
  copy_.Committed();
  tables.Discard(leftovers);
}

std::shared_ptr<const void> WarehouseState::HoldSpaces() {
  if (auto held = held_spaces_.lock()) return held;
  const auto release = [this](const std::vector<SpaceId>* set_aside) {
    const std::unique_ptr<const std::vector<SpaceId>> spaces(set_aside);
    try {
      for (const SpaceId space : *spaces) store->DropSpace(space);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next open drops them.
    }
  };
  const std::shared_ptr<std::vector<SpaceId>> held(new std::vector<SpaceId>(), release);
  held_spaces_ = held;
  return held;
}

void WarehouseState::DropSpaces(const std::vector<SpaceId>& spaces) {
  if (store->peers() != nullptr) return;
  if (const auto held = held_spaces_.lock()) {
    held->insert(held->end(), spaces.begin(), spaces.end());
  } else {
    for (const SpaceId space : spaces) store->DropSpace(space);
  }
}

std::shared_ptr<ManagedTable> WarehouseState::Managed(const SqlTable& table) {
  const auto lock = Look();
  return tables.Managed(catalog, table);
}

std::shared_ptr<Mirror> WarehouseState::MirrorOf(const SqlTable& table) {
  const auto lock = Look();
  return tables.MirrorOf(catalog, table);
}

}  // namespace colonnade
