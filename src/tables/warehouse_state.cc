#include "tables/warehouse_state.h"

#include <utility>

#include "base/file.h"
#include "store/rocks_store.h"

namespace colonnade {
namespace {

std::unique_ptr<Store> OpenFolder(const std::filesystem::path& folder, Resources& resources) try {
  namespace fs = std::filesystem;
  if (fs::create_directories(folder)) SyncDirectory(fs::canonical(folder).parent_path());
  // Opening empties the temporary folder, which in a stranger's folder would lose their files.
  if (!fs::exists(folder / "store") && fs::exists(resources.temp_dir)) {
    Fail(ErrorCode::kInvalid, "{} is not a Colonnade database. Name a new or empty folder.",
         folder.string());
  }
  std::unique_ptr<Store> store = OpenRocksStore(folder / "store", resources);
  fs::remove_all(resources.temp_dir);
  fs::create_directory(resources.temp_dir);
  return store;
} catch (const std::filesystem::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot use {} as a database: {}", folder.string(), error.code().message());
}

}  // namespace

WarehouseState::WarehouseState(const std::filesystem::path& folder, Resources& shared)
    : resources(shared),
      store(OpenFolder(folder, shared)),
      catalog(Catalog::Load(*store)),
      tables(catalog, *store, std::filesystem::absolute(folder) / "segments", shared) {}

void WarehouseState::Change(const std::function<void(Catalog&, WriteBatch&)>& edit,
                            const std::function<void(WriteBatch)>& write) {
  Catalog next = catalog;
  WriteBatch batch;
  edit(next, batch);
  if (write) {
    write(std::move(batch));
  } else {
    store->Write(batch);
  }
  Install(std::move(next));
}

void WarehouseState::Install(Catalog next) {
  std::swap(catalog, next);
  ++catalog_version;
  tables.Discard(next, catalog);
}

}  // namespace colonnade
