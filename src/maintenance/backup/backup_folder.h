#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "maintenance/backup/chunks.h"
#include "maintenance/backup/format.h"

namespace colonnade::maintenance {

// A folder or S3 prefix of backups, in the format of format.h. It has one writer at a time, and any
// number of readers beside that.
class BackupFolder {
 public:
  enum class Use : uint8_t { kRead, kWrite };

  // To write, it takes a folder that is missing or empty too. Throws kInvalid for any other folder
  // that is not one of backups, kUnsupported for a newer format, and kConflict if it is busy.
  BackupFolder(const std::filesystem::path& path, Use use);

  Chunks& chunks() { return chunks_; }

  // Oldest first.
  std::vector<uint64_t> Numbers() const;
  // Throws kNotFound, kDamaged or kUnsupported.
  Contents Read(uint64_t number) const;

  // Makes a backup exist, whose chunks have been added, and returns its number.
  uint64_t Commit(const Contents& contents);

  struct Removed {
    uint64_t backups = 0;
    uint64_t bytes = 0;
  };
  // Removes all but the last `count` backups of the database `source`, and then the chunks
  // that no backup needs. Removes nothing if a backup cannot be read or, in a folder, is being.
  Removed KeepLast(uint64_t count, const std::string& source);

 private:
  void RequireMarker() const;

  const std::string name_;
  const std::unique_ptr<BackupPlace> place_;
  Chunks chunks_{*place_};
};

}  // namespace colonnade::maintenance
