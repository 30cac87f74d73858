#include "tablespace/versions/version.h"

#include "base/error.h"

namespace colonnade::tablespace {

VersionFolder::~VersionFolder() {
  // What is left is removed when the database is next opened.
  std::error_code ignored;
  if (!kept_) std::filesystem::remove_all(path_, ignored);
}

const TablespaceReader& OpenVersion::reader() const {
  if (is_open_.load(std::memory_order_acquire)) return *reader_;
  const std::scoped_lock lock(mutex_);
  if (reader_) return *reader_;
  Partitions partitions;
  try {
    for (const auto& [shard, bytes] : record().file_bytes) {
      partitions[shard] =
          std::make_shared<const Partition>(PartitionFile(version_->folder->path(), shard));
    }
  } catch (const Error& error) {
    Fail(error.code() == ErrorCode::kNotFound ? ErrorCode::kDamaged : error.code(),
         "Version {} of tablespace '{}' cannot be read. Deploy it again, or roll back. {}",
         record().number, record().tablespace, error.what());
  }
  reader_ = std::make_unique<const TablespaceReader>(std::move(partitions),
                                                     record().description.init_statements);
  is_open_.store(true, std::memory_order_release);
  return *reader_;
}

}  // namespace colonnade::tablespace
