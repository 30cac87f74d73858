#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "tablespace/query/tablespace_reader.h"
#include "tablespace/versions/records.h"

namespace colonnade::tablespace {

// The folder of one version's partitions. Unless it is kept, it is deleted with this object, and so
// never under a query. Thread-safe.
class VersionFolder {
 public:
  explicit VersionFolder(std::filesystem::path path) : path_(std::move(path)) {}
  ~VersionFolder();
  VersionFolder(const VersionFolder&) = delete;
  VersionFolder& operator=(const VersionFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  void set_kept(bool kept) { kept_ = kept; }

 private:
  const std::filesystem::path path_;
  std::atomic<bool> kept_ = false;
};

// Of a version's folder, here and in a cluster's storage.
std::string FolderNameOf(const VersionRecord& version);
std::string VersionsUrl(const std::string& storage);
std::string PartitionUrl(const std::string& storage, const VersionRecord& version, int shard);

// Copies a partition from a cluster's storage to `folder` and checks it, unless it is there.
void FetchPartition(const std::string& storage, const VersionRecord& version, int shard,
                    const std::filesystem::path& folder);

// One version of a tablespace, on disk.
struct Version {
  // In a cluster, the partition is fetched first.
  std::filesystem::path FileOf(int shard) const;

  VersionRecord record;
  std::shared_ptr<VersionFolder> folder;
  std::string storage;  // In a cluster. Then the folder has only copies.
};

using VersionPtr = std::shared_ptr<const Version>;

// A version that is ready for queries. Thread-safe.
class OpenVersion {
 public:
  explicit OpenVersion(VersionPtr version) : version_(std::move(version)) {}

  const VersionPtr& version() const { return version_; }
  const VersionRecord& record() const { return version_->record; }
  // The first call maps the partitions, and throws if they are missing or damaged.
  const TablespaceReader& reader() const;

  // For a node of a cluster, which otherwise has only some. The first needs just that partition.
  std::shared_ptr<const TablespaceReader> ReaderOf(int shard) const;
  // Removes its copy, unless all of them are in use.
  void LetGoOf(int shard) const;

 private:
  std::unique_ptr<const TablespaceReader> Open(std::span<const int> shards) const;

  const VersionPtr version_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const TablespaceReader> reader_;  // Set once, under mutex_.
  mutable std::atomic<bool> is_open_ = false;
  mutable std::mutex lone_mutex_;  // Taken second, and never held while fetching.
  mutable std::map<int, std::shared_ptr<const TablespaceReader>> lone_readers_;  // Guarded by it.
};

using OpenVersionPtr = std::shared_ptr<const OpenVersion>;

}  // namespace colonnade::tablespace
