#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <memory>
#include <mutex>

namespace rocksdb {
class DB;
class Env;
struct Options;
}  // namespace rocksdb

namespace colonnade {

// After an I/O error RocksDB serves reads and refuses changes. This makes it take them again once
// the disk works. Resuming never trusts the log that failed: it flushes the write buffer and starts
// another. So all that could be read becomes durable, and a write that failed is gone for good.
// Thread-safe.
class RocksRecovery {
 public:
  // Adds itself to `options`, and must outlive the database that is opened with them.
  RocksRecovery(rocksdb::Options& options, std::filesystem::path temp_dir);
  ~RocksRecovery();

  // Call after a change or a sync has failed.
  void NoteFailure() { ++failures_; }
  // Does nothing unless something has failed. Throws kIo while the disk is still full or failing.
  void Resume(rocksdb::DB& db) {
    if (failures_ != mended_) [[unlikely]] {
      Mend(db);
    }
  }

 private:
  class Files;
  class Listener;

  void Mend(rocksdb::DB& db);

  const std::filesystem::path temp_dir_;
  const std::shared_ptr<Files> files_;
  const std::unique_ptr<rocksdb::Env> env_;
  std::atomic<uint64_t> failures_ = 0;
  std::atomic<uint64_t> mended_ = 0;  // What failures_ was when the latest recovery began.

  std::mutex mutex_;  // Held while mending, and guards the rest.
  std::exception_ptr refusal_;
  std::chrono::steady_clock::time_point next_try_;
  std::chrono::milliseconds pause_{};
};

}  // namespace colonnade
