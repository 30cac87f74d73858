#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "maintenance/backup/backup_place.h"
#include "maintenance/backup/format.h"

namespace colonnade::maintenance {

// The chunks of a backup folder. Thread-safe.
class Chunks {
 public:
  explicit Chunks(BackupPlace& place) : place_(place) {}

  // Throws kDamaged, naming the file, if it is missing or is not what its name says.
  std::string Read(const ChunkRef& chunk) const;

  // The rest are for the folder's one writer.

  // Writes a chunk unless it is there. One that is there is compared, and replaced if it is
  // damaged, so a new backup never depends on a bad old file.
  ChunkRef Add(std::string_view bytes);
  // Writes any file of the backup, and counts its bytes.
  void WriteWhole(const std::string& file, std::string_view bytes);

  // Two chunks may share one. That can only keep a chunk that is not needed.
  static uint64_t ShortName(const ChunkRef& chunk);
  // `kept` has short names, ascending. Returns the bytes that were freed.
  uint64_t RemoveAllBut(const std::vector<uint64_t>& kept) const;

  uint64_t written_bytes() const { return written_bytes_; }
  uint64_t replaced() const { return replaced_; }

 private:
  BackupPlace& place_;
  std::atomic<uint64_t> written_bytes_ = 0;
  std::atomic<uint64_t> replaced_ = 0;
};

}  // namespace colonnade::maintenance
