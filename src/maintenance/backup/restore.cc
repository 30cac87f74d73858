#include "maintenance/backup/restore.h"

#include <map>

#include "api/instance.h"
#include "base/machine.h"
#include "cells/wide_table.h"
#include "maintenance/backup/backup_folder.h"
#include "maintenance/backup/file_copies.h"
#include "maintenance/backup/folders.h"
#include "maintenance/backup/restore_target.h"
#include "maintenance/backup/space_copies.h"
#include "maintenance/backup/threads.h"
#include "store/rocks_store.h"
#include "tables/catalog/catalog_entries.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

BackupSummary Summarise(uint64_t number, const Contents& contents) {
  return {number, static_cast<int64_t>(contents.time), BytesOf(contents.AllChunks()),
          contents.source};
}

// Calls `use` on the backup that is asked for.
BackupSummary WithBackup(const RestoreRequest& request,
                         const std::function<void(const Contents&, const Chunks&)>& use) try {
  BackupFolder backups(request.folder, BackupFolder::Use::kRead);
  const std::vector<uint64_t> numbers = backups.Numbers();
  if (numbers.empty()) {
    Fail(ErrorCode::kNotFound, "No backup in {} was ever finished", request.folder.string());
  }
  const uint64_t number = request.number.value_or(numbers.back());
  try {
    const Contents contents = backups.Read(number);
    use(contents, backups.chunks());
    return Summarise(number, contents);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kDamaged) throw;
    Fail(error.code(), "Backup {} cannot be restored: {}{}", number, error.what(),
         numbers.size() > 1 ? ". Choose another with --number" : "");
  }
} catch (const fs::filesystem_error& error) {
  FailOn(error);
}

class Restoration {
 public:
  Restoration(const Contents& contents, const Chunks& chunks, const fs::path& database_folder)
      : contents_(contents),
        chunks_(chunks),
        warehouse_(fs::canonical(database_folder) / kWarehouseFolder) {}

  // `store` is new, and of any kind.
  void FillStore(Store& store, Resources& resources, Job& job) {
    // Ids and automatic timestamps go on from the backup's, even if this clock is behind.
    const int64_t behind = static_cast<int64_t>(contents_.time) - store.ReserveTime(1);
    if (behind > 0) store.ReserveTime(behind);

    std::map<SpaceId, SpaceId> numbers = {{Store::kRootSpace, Store::kRootSpace}};
    const auto renumber = [&](SpaceId old) {
      SpaceId& space = numbers[old];
      if (space == 0) space = store.CreateSpace();
      return space;
    };
    std::vector<SpaceCopy> copies = contents_.spaces;
    for (SpaceCopy& copy : copies) copy.space = renumber(copy.space);
    FillSpaces(store, copies, chunks_, job);

    CatalogEntries catalog = ReadEntries(store);
    std::vector<TableSchema> schemas;
    for (auto& [name, schema] : catalog.wide_tables) {
      schema = std::make_shared<TableSchema>(schemas.emplace_back(Renumbered(*schema, renumber)));
    }
    for (auto& [name, copy] : catalog.snapshots) {
      copy = std::make_shared<TableSnapshot>(
          copy->table, copy->created_at, schemas.emplace_back(Renumbered(copy->schema, renumber)));
    }
    for (auto& [key, table] : catalog.sql_tables) {
      if (table->location.empty()) continue;
      auto moved = std::make_shared<SqlTable>(*table);
      moved->location = Relocated(table->location);
      table = std::move(moved);
      with_locations_.push_back(key.name);
    }
    WriteBatch batch;
    WriteEntries(catalog, batch);
    store.Write(batch);

    job.Begin("Indexing", 0);
    for (TableSchema& schema : schemas) {
      if (schema.index_space == 0) continue;
      WideTable(store, resources, std::move(schema)).RebuildIndexes(job.cancel());
    }
  }

  void RelocatePartitions(Warehouse& warehouse, const CancelToken& cancel) const {
    for (const TableName& name : with_locations_) {
      const std::shared_ptr<const SqlTable> table = warehouse.FindTable(name);
      PartitionChanges changes;
      for (const PartitionEntry& partition : warehouse.ListPartitions(*table)) {
        if (!contents_.InWarehouse(partition.location)) continue;
        changes.drop.push_back(partition.values);
        changes.add.push_back({partition.values, Relocated(partition.location)});
      }
      if (!changes.add.empty()) warehouse.ChangePartitions(*table, changes, cancel);
    }
  }

 private:
  std::string Relocated(const std::string& location) const {
    const std::optional<fs::path> inner = contents_.InWarehouse(location);
    if (!inner) return location;
    return *inner == "." ? warehouse_ : warehouse_ / *inner;
  }

  const Contents& contents_;
  const Chunks& chunks_;
  const fs::path warehouse_;
  std::vector<TableName> with_locations_;
};

}  // namespace

std::vector<BackupSummary> ListBackups(const fs::path& folder) try {
  const BackupFolder backups(folder, BackupFolder::Use::kRead);
  std::vector<BackupSummary> summaries;
  for (const uint64_t number : backups.Numbers()) {
    try {
      summaries.push_back(Summarise(number, backups.Read(number)));
    } catch (const Error& error) {
      summaries.push_back({.number = number, .failure = error.what()});
    }
  }
  return summaries;
} catch (const fs::filesystem_error& error) {
  FailOn(error);
}

BackupSummary VerifyBackup(const RestoreRequest& request, const CancelToken& cancel,
                           const Progress& progress) {
  return WithBackup(request, [&](const Contents& contents, const Chunks& chunks) {
    const std::vector<ChunkRef> all = contents.AllChunks();
    Job job(ThreadsOrDefault(request.options.threads), cancel, progress);
    job.Begin("Verifying", BytesOf(all));
    job.pool().ForEach(
        all.size(), [&](size_t i, size_t /*worker*/) { job.Advance(chunks.Read(all[i]).size()); });
  });
}

BackupSummary Restore(const RestoreRequest& request, const fs::path& database_folder,
                      const CancelToken& cancel, const Progress& progress) {
  const DatabaseOptions& options = request.options;
  return WithBackup(request, [&](const Contents& contents, const Chunks& chunks) {
    const RestoreTarget target(database_folder);
    Restoration restoration(contents, chunks, database_folder);
    {
      Resources resources(ThreadsOrDefault(options.threads), MemoryOrDefault(options.memory_bytes),
                          target.draft() / "tmp", options.clock ? options.clock : SystemNanos);
      fs::create_directory(resources.temp_dir);
      Job job(CopyingThreads(resources), cancel, progress);
      job.Begin("Restoring", BytesOf(contents.AllChunks()));
      PlaceFiles(contents.files, target.draft(), chunks, job);
      restoration.FillStore(*OpenRocksStore(target.draft() / "store", resources), resources, job);
    }
    // This also shows that the database opens.
    restoration.RelocatePartitions(Instance(target.draft(), options).warehouse(), cancel);
    cancel.ThrowIfCancelled();
    target.Publish();
  });
}

}  // namespace colonnade::maintenance
