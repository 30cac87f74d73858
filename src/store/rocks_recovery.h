#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>

namespace rocksdb {
class DB;
class Env;
class Status;
struct Options;
}  // namespace rocksdb

namespace colonnade {

// Lets RocksDB take changes again after an I/O error, once the disk works. Reads never stop.
//
// Mending trusts neither the log nor the manifest that failed: it flushes the write buffer, and so
// leaves them behind. All that could be read is then durable, and a commit that failed is gone for
// good. Thread-safe.
class RocksRecovery {
 public:
  // Adds itself to `options`, and must outlive the database that is opened with them.
  RocksRecovery(rocksdb::Options& options, std::filesystem::path temp_dir);
  ~RocksRecovery();

  // Throws unless `status`, that of a commit, flush or compaction, is a success. Mending is then
  // due.
  void CheckChange(const rocksdb::Status& status);

  bool is_due() const { return failures_ != mended_ || compaction_failed_; }
  // Must precede every change while it is due, and no commit may run beside it. Throws kIo while
  // the disk is still full or failing.
  void Mend(rocksdb::DB& db);

  // Refuses after a failure, when a sync might succeed and yet pass over the pages that were lost.
  void SyncLog(rocksdb::DB& db);

 private:
  class Files;
  class Listener;

  void NoteCause(const rocksdb::Status& status);
  [[noreturn]] void FailWithCause();
  bool LeaveFilesBehind(rocksdb::DB& db);

  const std::filesystem::path temp_dir_;
  const std::shared_ptr<Files> files_;
  const std::unique_ptr<rocksdb::Env> env_;

  std::atomic<uint64_t> failures_ = 0;
  std::atomic<uint64_t> mended_ = 0;  // How many of those.
  std::atomic<bool> compaction_failed_ = false;
  std::atomic<bool> resuming_ = false;
  std::mutex cause_mutex_;
  std::unique_ptr<rocksdb::Status> cause_;  // Of the latest failure. Guarded by cause_mutex_.

  std::mutex mutex_;  // Held while mending or syncing, and guards the rest.
  std::chrono::steady_clock::time_point next_try_;
  std::chrono::milliseconds pause_{};
};

}  // namespace colonnade
