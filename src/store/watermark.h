#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>

namespace colonnade {

// How far a store's writes are known to have been durable, kept in a file apart from its log. A log
// that ends below the mark is damaged, where one that ends above it was only cut by a crash.
// Thread-safe.
//
// The file is overwritten in place and left for the system to sync, so after a power cut the mark
// may be low. It is never high. It holds, little-endian, in 8 bytes each:
//
//   format version (1), RocksDB sequence number, checksum of those two
class Watermark {
 public:
  explicit Watermark(const std::filesystem::path& store_folder);
  ~Watermark();
  Watermark(const Watermark&) = delete;
  Watermark& operator=(const Watermark&) = delete;

  // Nothing if there is no file, as in stores from before version 0.3, and 0 if it is unreadable.
  static std::optional<uint64_t> Read(const std::filesystem::path& store_folder);
  // Durably replaces the file with one that promises nothing.
  static void Reset(const std::filesystem::path& store_folder);

  // Every write up to `sequence` must be durable. A failure only leaves the mark lower.
  void Raise(uint64_t sequence);

 private:
  const std::filesystem::path path_;
  std::mutex mutex_;
  int descriptor_ = -1;    // Guarded by mutex_.
  uint64_t sequence_ = 0;  // Guarded by mutex_.
};

}  // namespace colonnade
