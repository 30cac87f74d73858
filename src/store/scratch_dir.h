#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace colonnade {

// A private folder under `parent`, deleted with its files when this object goes. Thread-safe.
class ScratchDir {
 public:
  explicit ScratchDir(const std::filesystem::path& parent);
  ~ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path NewFileName();

 private:
  std::filesystem::path path_;
  std::atomic<uint64_t> files_ = 0;
};

// A new file that is written in large pieces and never synced. Failures throw kIo.
class ScratchFile {
 public:
  explicit ScratchFile(ScratchDir& dir);

  const std::filesystem::path& path() const { return path_; }
  void Append(std::string_view bytes);

 private:
  std::filesystem::path path_;
  std::ofstream out_;
};

}  // namespace colonnade
