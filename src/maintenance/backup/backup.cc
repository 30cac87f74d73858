#include "maintenance/backup/backup.h"

#include <algorithm>
#include <set>
#include <shared_mutex>

#include "external/folders.h"
#include "maintenance/backup/backup_folder.h"
#include "maintenance/backup/file_copies.h"
#include "maintenance/backup/folders.h"
#include "maintenance/backup/space_copies.h"
#include "maintenance/backup/threads.h"
#include "maintenance/moment/faults.h"
#include "node/shared_files.h"
#include "s3/urls.h"
#include "tables/peer_keys.h"
#include "tablespace/format/folder.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void RefuseDamage(std::string_view what, std::string_view fault) {
  Fail(ErrorCode::kDamaged, "No backup was made, because of {}: {}\nRun `colonnade check`", what,
       fault);
}

// The root space, and those that hold cells or their history.
std::vector<SpaceId> SpacesToCopy(const Moment& moment) {
  std::vector<SpaceId> spaces = {Store::kRootSpace};
  for (const Moment::Cells& cells : moment.cells()) {
    if (!cells.state) RefuseDamage(cells.label, cells.failure);
    std::ranges::copy_if(SpacesOf(*cells.schema), std::back_inserter(spaces), [&](SpaceId space) {
      return space != cells.schema->log_space && space != cells.schema->index_space;
    });
  }
  return spaces;
}

// The stamps of nodes' copies and of manifests, and the shared files, which are copied as files.
bool IsOnlyForPeers(std::string_view root_key) {
  return root_key.starts_with(peer_keys::kPrefix) || root_key.starts_with('m') ||
         root_key.starts_with(SharedFiles::kKeyPrefix);
}

// A mirror's manifest has positions, which mean nothing in another store.
EntryFilter PortableEntries(const Moment& moment) {
  std::set<TableId> kept;
  for (const Moment::Columns& columns : moment.columns()) {
    if (!columns.table->mapping) kept.insert(columns.table->id);
  }
  return [kept = std::move(kept)](SpaceId space, std::string_view key) {
    if (space != Store::kRootSpace) return true;
    if (IsOnlyForPeers(key)) return false;
    const std::optional<TableId> owner = ManifestOwner(key);
    return !owner || kept.contains(*owner);
  };
}

// The segments of managed tables, and the partitions of tablespaces.
class ImmutableFiles {
 public:
  explicit ImmutableFiles(const Moment& moment) {
    const auto [segments, tablespaces] = kImmutableFolders;
    AddFolder(segments);
    for (const Moment::Columns& columns : moment.columns()) {
      if (columns.table->mapping) continue;
      for (const Moment::Part& part : columns.parts) AddSegment(moment, columns, part, segments);
    }
    AddFolder(tablespaces);
    for (const tablespace::VersionPtr& version : moment.versions()) {
      const fs::path folder = fs::path(tablespaces) / tablespace::FolderNameOf(version->record);
      AddFolder(folder);
      for (const auto& [shard, bytes] : version->record.file_bytes) {
        AddPartition(moment, *version, shard, folder);
        bytes_ += bytes;
      }
    }
  }

  uint64_t bytes() const { return bytes_; }

  std::vector<FileCopy> Copy(Chunks& chunks, Job& job) const {
    std::vector<FileCopy> copies = folders_;
    copies.resize(folders_.size() + files_.size());
    job.pool().ForEach(files_.size(), [&](size_t i, size_t /*worker*/) {
      if (const auto file = files_[i].verified(job.cancel())) {
        copies[folders_.size() + i] = {.path = files_[i].path,
                                       .chunks = CopyBytes(file->bytes(), chunks, job)};
      }
    });
    std::erase_if(copies, [](const FileCopy& copy) { return copy.path.empty(); });
    return copies;
  }

 private:
  struct File {
    fs::path path;
    // Gives nullptr for a segment that lies in the store.
    std::function<std::shared_ptr<const MappedFile>(const CancelToken&)> verified;
  };

  void AddFolder(const fs::path& path) { folders_.push_back({path, FileCopy::Kind::kFolder}); }

  void AddSegment(const Moment& moment, const Moment::Columns& columns, const Moment::Part& part,
                  const fs::path& folder) {
    const auto verified = [&moment, &columns, &part](const CancelToken& /*cancel*/) {
      const Moment::Part fetched = moment.Fetched(part);
      const auto fault = FindSegmentFault(moment, *columns.table, fetched);
      if (fault) RefuseDamage(columns.label, fault->message);
      return fetched.file;
    };
    files_.push_back({folder / part.path.filename(), verified});
    bytes_ += part.bytes;
  }

  void AddPartition(const Moment& moment, const tablespace::Version& version, int shard,
                    const fs::path& folder) {
    const auto verified = [&moment, &version, shard](const CancelToken& cancel) {
      const CheckedPartition partition = CheckPartition(moment, version, shard, cancel);
      if (partition.fault) RefuseDamage(LabelOf(version), *partition.fault);
      return partition.file;
    };
    files_.push_back({tablespace::PartitionFile(folder, shard), verified});
  }

  std::vector<FileCopy> folders_;
  std::vector<File> files_;
  uint64_t bytes_ = 0;
};

std::vector<std::string> ExternalTableNotices(const Moment& moment, const Contents& contents) {
  std::vector<std::string> outside;
  for (const Moment::Columns& columns : moment.columns()) {
    const std::string& location = columns.table->location;
    if (!location.empty() && !contents.InWarehouse(location)) {
      outside.push_back(fmt::format("The backup has the definition of {}, but not its files in {}",
                                    columns.label, location));
    }
  }
  return outside;
}

Contents CopyDatabase(Instance& instance, Chunks& chunks, Job& job, BackupReport& report) {
  const fs::path database = DatabaseFolder(instance);
  const std::vector<ServerFileFault> faults = FindServerFileFaults(instance);
  if (!faults.empty()) RefuseDamage(faults.front().label, faults.front().message);
  // No statement publishes files between the snapshot and their listing.
  std::shared_lock no_new_files(FoldersMutex());
  const Moment moment(instance, job.cancel());
  const std::string& storage = instance.warehouse().storage();
  const LooseFiles loose(database, storage, instance.resources().temp_dir);
  no_new_files.unlock();

  Store& store = moment.store();
  Contents contents{.time = static_cast<uint64_t>(store.ReserveTime(1))};
  if (storage.empty()) {
    contents.source = fs::canonical(database);
    contents.warehouse_names = {fs::weakly_canonical(database / kWarehouseFolder),
                                database / kWarehouseFolder};
  } else {
    contents.source = instance.name();
    contents.warehouse_names = {s3::WarehouseUrl(storage)};
  }
  const std::vector<SpaceId> spaces = SpacesToCopy(moment);
  const ImmutableFiles immutable(moment);
  uint64_t bytes = immutable.bytes() + loose.bytes();
  for (const SpaceId space : spaces) bytes += store.EstimateSize(space).bytes;
  job.Begin("Backing up", bytes);

  contents.files = immutable.Copy(chunks, job);
  std::ranges::move(loose.Copy(chunks, job), std::back_inserter(contents.files));
  contents.spaces =
      CopySpaces(store, moment.snapshot(), spaces, PortableEntries(moment), chunks, job);
  report.notices = ExternalTableNotices(moment, contents);
  return contents;
}

void RequireOutside(const fs::path& folder, Instance& instance) {
  if (s3::NamesS3(folder.native())) {
    if (!s3::LiesWithin(s3::PlainUrl(folder.native()), instance.warehouse().storage())) return;
    Fail(ErrorCode::kInvalid,
         "{} lies within the storage of the cluster that it would back up. Name another prefix",
         folder.string());
  }
  const fs::path database = DatabaseFolder(instance);
  const fs::path real = fs::weakly_canonical(fs::absolute(folder));
  if (Within(real, fs::canonical(database)) ||
      Within(real, fs::weakly_canonical(database / kWarehouseFolder))) {
    Fail(ErrorCode::kInvalid,
         "{} lies within the database that it would back up. Name a folder elsewhere. Through a "
         "URL, that is one which the server was given with --allow-folder",
         folder.string());
  }
}

}  // namespace

BackupReport BackUp(Instance& instance, const fs::path& folder, std::optional<uint64_t> keep,
                    const CancelToken& cancel, const Progress& progress) try {
  if (keep == 0U) Fail(ErrorCode::kInvalid, "At least one backup must be kept");
  RequireOutside(folder, instance);
  BackupFolder backups(folder, BackupFolder::Use::kWrite);
  Job job(CopyingThreads(instance.resources()), cancel, progress);
  BackupReport report;
  const Contents contents = CopyDatabase(instance, backups.chunks(), job, report);
  report.number = backups.Commit(contents);
  report.bytes = BytesOf(contents.AllChunks());
  report.written_bytes = backups.chunks().written_bytes();
  if (const uint64_t replaced = backups.chunks().replaced()) {
    report.notices.push_back(fmt::format(
        "Damaged files of earlier backups that were written again: {}. Suspect that disk",
        replaced));
  }
  if (!keep) return report;
  try {
    const BackupFolder::Removed removed = backups.KeepLast(*keep, contents.source);
    report.removed_backups = removed.backups;
    report.freed_bytes = removed.bytes;
  } catch (const Error& error) {
    Fail(error.code(), "Backup {} was made, but no older one was removed: {}{}", report.number,
         error.what(), error.code() == ErrorCode::kDamaged ? ". Remove that file" : "");
  }
  return report;
} catch (const fs::filesystem_error& error) {
  FailOn(error);
}

}  // namespace colonnade::maintenance
