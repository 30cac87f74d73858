#pragma once

#include <filesystem>
#include <string_view>

namespace colonnade {

// A whole file, mapped read-only. Its pages belong to the OS cache, not to our memory setting.
// The bytes stay valid if the file is deleted.
class MappedFile {
 public:
  // Throws kNotFound or kIo.
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

// Creates `path` and syncs its contents. Its name is durable only after SyncDirectory.
void WriteSyncedFile(const std::filesystem::path& path, std::string_view bytes);

// The file need not exist.
void RemoveFile(const std::filesystem::path& path);

// Has the disk begin on what has been written, so that a later sync waits for less.
void StartWriteBack(const std::filesystem::path& path);
void SyncFile(const std::filesystem::path& path);
void SyncDirectory(const std::filesystem::path& path);
// Makes durable the name of `path`, and of each folder above it that we could have made.
void SyncPath(const std::filesystem::path& path);

// Throws kNotFound or kIo for the current errno, as in "Cannot `action` `path`: reason".
[[noreturn]] void FailWithErrno(std::string_view action, const std::filesystem::path& path);

}  // namespace colonnade
