#pragma once

// Between a database folder's files and chunks.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "maintenance/backup/chunks.h"
#include "maintenance/moment/job.h"
#include "store/scratch_dir.h"

namespace colonnade::maintenance {

std::vector<ChunkRef> CopyBytes(std::string_view bytes, Chunks& chunks, Job& job);

// The files of kLooseFiles as they are now. Colonnade only ever replaces one whole, so a hard link
// to each keeps it. Symbolic links within the folders are kept as such.
class LooseFiles {
 public:
  // With a cluster's `storage`, the warehouse is the one there, and is only listed now.
  LooseFiles(const std::filesystem::path& database_folder, const std::string& storage,
             const std::filesystem::path& temp_dir);

  uint64_t bytes() const { return bytes_; }
  std::vector<FileCopy> Copy(Chunks& chunks, Job& job) const;

 private:
  struct Held {
    FileCopy copy;
    std::filesystem::path source;  // Of a file. It may be a URL.
  };

  void Hold(const std::filesystem::path& path, const std::string& name,
            const std::filesystem::file_status& status);
  void ListObjects(const std::string& storage);
  std::filesystem::path LinkTo(const std::filesystem::path& file);

  const std::filesystem::path temp_dir_;
  std::optional<ScratchDir> links_;
  std::vector<Held> held_;
  uint64_t bytes_ = 0;
};

// Gives `path` the bytes of one file. Not synced.
void WriteCopy(const FileCopy& file, const std::filesystem::path& path, const Chunks& chunks,
               Job& job);

// Makes the files within `folder`, durably.
void PlaceFiles(std::span<const FileCopy> files, const std::filesystem::path& folder,
                const Chunks& chunks, Job& job);

}  // namespace colonnade::maintenance
