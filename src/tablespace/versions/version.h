#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <mutex>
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

// One version of a tablespace, on disk.
struct Version {
  VersionRecord record;
  std::shared_ptr<VersionFolder> folder;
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

 private:
  const VersionPtr version_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<const TablespaceReader> reader_;  // Set once, under mutex_.
  mutable std::atomic<bool> is_open_ = false;
};

using OpenVersionPtr = std::shared_ptr<const OpenVersion>;

}  // namespace colonnade::tablespace
