#include "maintenance/backup/cluster_restore.h"

#include <map>

#include "api/instance.h"
#include "base/file.h"
#include "maintenance/backup/file_copies.h"
#include "maintenance/backup/folders.h"
#include "node/janitor.h"
#include "node/shared_files.h"
#include "s3/urls.h"
#include "store/rocks_store.h"
#include "tables/peer_keys.h"
#include "tables/warehouse_state.h"
#include "tablespace/versions/version.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

// The turn of one of the copies that nodes keep, by the key of its stamp.
class StampTurn {
 public:
  StampTurn(Store& store, std::string key, const CancelToken& cancel)
      : copy_(store, Store::kRootSpace, std::move(key), [](const Snapshot*) {}),
        turn_(copy_, cancel) {}

  void Stamp(WriteBatch& batch) { copy_.Stamp(batch); }

 private:
  KeptCopy copy_;
  const KeptCopy::Turn turn_;
};

void RequireNoTables(Instance& cluster) {
  Store& store = cluster.warehouse().store();
  const std::shared_ptr<const Snapshot> now = store.TakeSnapshot();
  const Catalog catalog(store, now.get());
  if (catalog.wide_tables().empty() && catalog.sql_tables().empty() &&
      catalog.snapshots().empty() && tablespace::ReadRecords(store, now.get()).versions.empty()) {
    return;
  }
  Fail(ErrorCode::kAlreadyExists,
       "{} has tables, snapshots or tablespaces, and a restore replaces none. Drop them, or name a "
       "new database with --db",
       cluster.name());
}

bool IsIn(const FileCopy& file, std::string_view folder) {
  return Within(file.path, folder).has_value();
}

// An object that the backup lacks would add rows to its tables. Those that it has may be from a
// restore that was interrupted.
void RequireRoomForWarehouse(const Contents& contents, const std::string& storage) {
  std::map<std::string, uint64_t> sizes;
  for (const FileCopy& file : contents.files) {
    if (!IsIn(file, kWarehouseFolder) || file.kind == FileCopy::Kind::kFolder) continue;
    if (file.kind == FileCopy::Kind::kLink) {
      Fail(ErrorCode::kUnsupported,
           "The backup's {} is a symbolic link, which S3 cannot hold. Put a copy in its place, and "
           "back up again",
           file.path);
    }
    sizes[storage + '/' + file.path] = BytesOf(file.chunks);
  }
  if (sizes.empty()) return;
  for (const s3::Object& object : s3::Connection().List(s3::WarehouseUrl(storage))) {
    if (sizes.contains(object.url) && sizes[object.url] == object.bytes) continue;
    Fail(ErrorCode::kAlreadyExists,
         "{} is not the backup's, and lies where its warehouse must go. Move it away", object.url);
  }
}

// Uploads the files that belong in the storage, and adds the users and saved queries to `commit`.
void SendFiles(const Restoration& restoration, const Store& root, Warehouse& warehouse,
               WriteBatch& commit) {
  const auto [segments, tablespaces] = kImmutableFolders;
  std::map<std::string, std::string> partition_urls;
  for (const tablespace::VersionRecord& version : tablespace::ReadRecords(root).versions) {
    const fs::path folder = fs::path(tablespaces) / tablespace::FolderNameOf(version);
    for (const auto& [shard, bytes] : version.file_bytes) {
      partition_urls[tablespace::PartitionFile(folder, shard)] =
          tablespace::PartitionUrl(warehouse.storage(), version, shard);
    }
  }
  ScratchDir drafts(restoration.resources.temp_dir);
  std::mutex commit_mutex;
  const std::vector<FileCopy>& files = restoration.contents.files;
  restoration.job.pool().ForEach(files.size(), [&](size_t i, size_t /*worker*/) {
    const FileCopy& file = files[i];
    if (file.kind != FileCopy::Kind::kFile) return;
    const fs::path draft = drafts.NewFileName();
    WriteCopy(file, draft, restoration.chunks, restoration.job);
    const MappedFile whole(draft);
    fs::remove(draft);
    if (const auto url = partition_urls.find(file.path); url != partition_urls.end()) {
      s3::Connection().Put(url->second, whole.bytes());
    } else if (IsIn(file, segments) || IsIn(file, kWarehouseFolder)) {
      s3::Connection().Put(warehouse.storage() + '/' + file.path, whole.bytes());
    } else if (file.path.ends_with(".json")) {
      const std::scoped_lock lock(commit_mutex);
      commit.Put(Store::kRootSpace, SharedFiles::kKeyPrefix + file.path, whole.bytes());
    }
  });
}

// Writes the manifests, which may be large, and adds the rest of the root space to `commit`.
void SendRoot(const Store& root, Warehouse& warehouse, WriteBatch& commit) {
  constexpr size_t kBatchBytes = size_t{1} << 20;
  Store& store = warehouse.store();
  // An earlier try, or a table that was dropped, may have left one under the same id.
  for (const auto& [table, segments] : AllManifests(root, nullptr)) {
    Manifest(store, warehouse.state().tables.folder(), table).Erase();
  }
  WriteBatch manifests;
  const auto entries = root.Scan(Store::kRootSpace);
  while (const KeyValue* entry = entries->Next()) {
    (ManifestOwner(entry->key) ? manifests : commit)
        .Put(Store::kRootSpace, entry->key, entry->value);
    if (manifests.write_bytes() > kBatchBytes) store.Commit(std::exchange(manifests, {}));
  }
  store.Commit(manifests);
}

}  // namespace

void RestoreIntoCluster(const Restoration& restoration, Instance& cluster) {
  Warehouse& warehouse = cluster.warehouse();
  Store& store = warehouse.store();
  const CancelToken& cancel = restoration.job.cancel();
  // Before any latch is taken, so that a mistaken restore holds nobody up.
  RequireNoTables(cluster);
  RequireRoomForWarehouse(restoration.contents, warehouse.storage());
  // A pin would not do. Segments, partitions and manifests keep their names, under which a janitor
  // may have noted those of an earlier try.
  const std::unique_ptr<Latch::Hold> no_janitors =
      store.peers()->LatchOf(Janitor::kLatch)->Lock(cancel);
  StampTurn catalog(store, peer_keys::kCatalog, cancel);
  RequireNoTables(cluster);

  const ScratchDir scratch(restoration.resources.temp_dir);
  const std::unique_ptr<Store> root =
      OpenRocksStore(scratch.path() / "store", restoration.resources);
  restoration.Fill(*root, store, s3::WarehouseUrl(warehouse.storage()));
  uint64_t file_bytes = 0;
  for (const FileCopy& file : restoration.contents.files) file_bytes += BytesOf(file.chunks);
  restoration.job.Begin("Uploading", file_bytes);
  WriteBatch commit;
  SendFiles(restoration, *root, warehouse, commit);
  SendRoot(*root, warehouse, commit);

  StampTurn tablespaces(store, peer_keys::kTablespaces, cancel);
  StampTurn files(store, peer_keys::kFiles, cancel);
  RequireNoTables(cluster);
  for (StampTurn* turn : {&catalog, &tablespaces, &files}) turn->Stamp(commit);
  cancel.ThrowIfCancelled();
  no_janitors->Confirm();
  store.Commit(commit);
}

}  // namespace colonnade::maintenance
