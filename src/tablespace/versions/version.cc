#include "tablespace/versions/version.h"

#include "base/cancel.h"
#include "base/checksum.h"
#include "base/error.h"
#include "s3/objects.h"

namespace colonnade::tablespace {

VersionFolder::~VersionFolder() {
  // What is left is removed when the database is next opened.
  std::error_code ignored;
  if (!kept_) std::filesystem::remove_all(path_, ignored);
}

std::string FolderNameOf(const VersionRecord& version) {
  return fmt::format("{}-{}", version.number, version.tablespace);
}

std::string VersionsUrl(const std::string& storage) { return storage + "/tablespaces"; }

// Only the number and a checksum of the name, which may have any character.
std::string PartitionUrl(const std::string& storage, const VersionRecord& version, int shard) {
  return PartitionFile(fmt::format("{}/{}-{:016x}", VersionsUrl(storage), version.number,
                                   Checksum(version.tablespace)),
                       shard);
}

void FetchPartition(const std::string& storage, const VersionRecord& version, int shard,
                    const std::filesystem::path& folder) try {
  const std::filesystem::path file = PartitionFile(folder, shard);
  if (std::filesystem::exists(file)) return;
  std::filesystem::create_directories(folder);
  s3::Download(PartitionUrl(storage, version, shard), file,
               [](const std::filesystem::path& draft) { Partition(draft).Verify(CancelToken()); });
} catch (const std::filesystem::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot use {}: {}", folder.string(), error.code().message());
}

std::filesystem::path Version::FileOf(int shard) const {
  if (!storage.empty()) FetchPartition(storage, record, shard, folder->path());
  return PartitionFile(folder->path(), shard);
}

std::unique_ptr<const TablespaceReader> OpenVersion::Open(std::span<const int> shards) const {
  Partitions partitions;
  try {
    for (const int shard : shards) {
      partitions[shard] = std::make_shared<const Partition>(version_->FileOf(shard));
    }
  } catch (const Error& error) {
    Fail(error.code() == ErrorCode::kNotFound ? ErrorCode::kDamaged : error.code(),
         "Version {} of tablespace '{}' cannot be read. Deploy it again, or roll back. {}",
         record().number, record().tablespace, error.what());
  }
  return std::make_unique<const TablespaceReader>(std::move(partitions),
                                                  record().description.init_statements);
}

const TablespaceReader& OpenVersion::reader() const {
  if (is_open_.load(std::memory_order_acquire)) return *reader_;
  const std::scoped_lock lock(mutex_);
  if (reader_) return *reader_;
  std::vector<int> shards;
  for (const auto& [shard, bytes] : record().file_bytes) shards.push_back(shard);
  reader_ = Open(shards);
  is_open_.store(true, std::memory_order_release);
  return *reader_;
}

std::shared_ptr<const TablespaceReader> OpenVersion::ReaderOf(int shard) const {
  const auto opened = [&] {
    const std::scoped_lock lock(lone_mutex_);
    const auto found = lone_readers_.find(shard);
    return found == lone_readers_.end() ? nullptr : found->second;
  };
  if (auto reader = opened()) return reader;
  if (!record().file_bytes.contains(shard)) {
    Fail(ErrorCode::kNotFound, "There is no partition {}", shard);
  }
  const std::scoped_lock opening(mutex_);
  if (auto reader = opened()) return reader;
  std::shared_ptr<const TablespaceReader> reader = Open({&shard, 1});
  const std::scoped_lock lock(lone_mutex_);
  return lone_readers_[shard] = std::move(reader);
}

void OpenVersion::LetGoOf(int shard) const {
  const std::scoped_lock opening(mutex_);
  if (is_open_) return;
  std::error_code ignored;
  std::filesystem::remove(PartitionFile(version_->folder->path(), shard), ignored);
  const std::scoped_lock lock(lone_mutex_);
  lone_readers_.erase(shard);
}

}  // namespace colonnade::tablespace
