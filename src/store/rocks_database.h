#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/resources.h"
#include "store/reclaimer.h"
#include "store/rocks_calls.h"
#include "store/rocks_recovery.h"
#include "store/shared_syncs.h"
#include "store/store.h"
#include "store/timeline.h"
#include "store/watermark.h"

namespace rocksdb {
class DB;
class Status;
class WriteBatch;
struct IngestExternalFileOptions;
struct Options;
}  // namespace rocksdb

namespace colonnade {

// An open RocksDB database: its tuning, its lock, its syncs and its pruning. Thread-safe.
class RocksDatabase {
 public:
  RocksDatabase(const std::filesystem::path& folder, const Resources& resources);
  ~RocksDatabase();
  RocksDatabase(const RocksDatabase&) = delete;
  RocksDatabase& operator=(const RocksDatabase&) = delete;

  // If the store in `folder` does not open because writes are missing, calls `keep_files` and lets
  // it open without them from now on.
  static void AcceptLostWrites(const std::filesystem::path& folder,
                               const std::function<void()>& keep_files);

  rocksdb::DB& db() const { return *db_; }
  const rocksdb::Options& options() const { return *options_; }
  Timeline& timeline() { return timeline_; }

  // After an I/O error, no change may begin until Mend has succeeded. It takes a commit's turn.
  bool needs_mending() const { return recovery_.is_due(); }
  void Mend() { recovery_.Mend(*db_); }
  void CheckChange(const rocksdb::Status& status) { recovery_.CheckChange(status); }

  // Callers of these two must take turns. A synced batch can be read only once it is durable, so
  // one that fails has changed nothing. Only a crash before the mending can bring it back.
  void Write(rocksdb::WriteBatch& batch, Durability durability);
  void Ingest(const std::vector<std::string>& files,
              const rocksdb::IngestExternalFileOptions& options);

  // Returns once every earlier Write is durable. Concurrent callers share one sync.
  void Sync();
  // Moves every earlier Write from the log to a table file. It must precede an ingestion.
  void Flush();

  void SetPruner(SpaceId space, Pruner pruner);

  // As in Store.
  SizeEstimate EstimateSize(SpaceId space) const;
  // The bytes that lie from `begin` up to `end`, which are full keys.
  uint64_t EstimateBytes(std::string_view begin, std::string_view end) const;

 private:
  class FolderLock;
  class Pruners;

  std::unique_ptr<FolderLock> lock_;
  Timeline timeline_;
  std::shared_ptr<Pruners> pruners_;
  std::unique_ptr<rocksdb::Options> options_;
  std::shared_ptr<Watermark> mark_;
  RocksRecovery recovery_;
  std::unique_ptr<rocksdb::DB> db_;
  Reclaimer reclaimer_;

  std::atomic<uint64_t> written_ = 0;  // The latest sequence number in the log.
  SharedSyncs syncs_;
  std::atomic<bool> sync_was_asked_ = false;  // Since the latest Write.
  std::future<void> early_sync_;              // Last, so that it is waited for first.
};

}  // namespace colonnade
