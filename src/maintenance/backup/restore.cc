#include "maintenance/backup/restore.h"

#include <algorithm>

#include "api/instance.h"
#include "base/machine.h"
#include "maintenance/backup/backup_folder.h"
#include "maintenance/backup/cluster_restore.h"
#include "maintenance/backup/file_copies.h"
#include "maintenance/backup/folders.h"
#include "maintenance/backup/restore_target.h"
#include "maintenance/backup/threads.h"
#include "node/cluster_url.h"
#include "store/rocks_store.h"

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
    if (!std::ranges::binary_search(backups.Numbers(), number)) {
      Fail(ErrorCode::kConflict, "Backup {} was removed while it was being read", number);
    }
    Fail(error.code(), "Backup {} cannot be restored: {}{}", number, error.what(),
         numbers.size() > 1 ? ". Choose another with --number" : "");
  }
} catch (const fs::filesystem_error& error) {
  FailOn(error);
}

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
    if (IsClusterUrl(database_folder.native())) {
      Instance cluster(database_folder, options);
      Job job(CopyingThreads(cluster.resources()), cancel, progress);
      job.Begin("Restoring", BytesOf(contents.AllChunks()));
      return RestoreIntoCluster({contents, chunks, cluster.resources(), job}, cluster);
    }
    const RestoreTarget target(database_folder);
    {
      Resources resources(ThreadsOrDefault(options.threads), MemoryOrDefault(options.memory_bytes),
                          target.draft() / "tmp", options.clock ? options.clock : SystemNanos);
      fs::create_directory(resources.temp_dir);
      Job job(CopyingThreads(resources), cancel, progress);
      job.Begin("Restoring", BytesOf(contents.AllChunks()));
      PlaceFiles(contents.files, target.draft(), chunks, job);
      const std::unique_ptr<Store> store = OpenRocksStore(target.draft() / "store", resources);
      Restoration{contents, chunks, resources, job}.Fill(
          *store, *store, fs::canonical(database_folder) / kWarehouseFolder);
    }
    // This shows that the database opens.
    std::make_unique<Instance>(target.draft(), options).reset();
    cancel.ThrowIfCancelled();
    target.Publish();
  });
}

}  // namespace colonnade::maintenance
