#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "maintenance/backup/format.h"

namespace colonnade::maintenance {

// The chunks of a backup folder. Thread-safe.
class Chunks {
 public:
  explicit Chunks(const std::filesystem::path& backup_folder)
      : folder_(backup_folder / "chunks"), partial_(backup_folder / "partial") {}

  // Throws kDamaged, naming the file, if it is missing or is not what its name says.
  std::string Read(const ChunkRef& chunk) const;

  // The rest are for the folder's one writer, which calls this first.
  void StartWriting();
  // Writes a chunk unless it is there. One that is there is compared, and replaced if it is
  // damaged, so a new backup never depends on a bad old file.
  ChunkRef Add(std::string_view bytes);
  // Makes durable all that was added.
  void Sync();
  // Gives `path` all of these bytes or none. The caller syncs its folder.
  void WriteWhole(const std::filesystem::path& path, std::string_view bytes);

  // Two chunks may share one. That can only keep a chunk that is not needed.
  static uint64_t ShortName(const ChunkRef& chunk);
  // `kept` has short names, ascending. Returns the bytes that were freed.
  uint64_t RemoveAllBut(const std::vector<uint64_t>& kept) const;

  uint64_t written_bytes() const { return written_bytes_; }
  uint64_t replaced() const { return replaced_; }

 private:
  std::filesystem::path FolderOf(uint8_t first_byte) const;
  std::filesystem::path PathOf(const ChunkRef& chunk) const;

  const std::filesystem::path folder_;
  const std::filesystem::path partial_;
  std::array<std::atomic<bool>, 256> used_folders_{};
  std::atomic<uint64_t> drafts_ = 0;
  std::atomic<uint64_t> written_bytes_ = 0;
  std::atomic<uint64_t> replaced_ = 0;
};

}  // namespace colonnade::maintenance
