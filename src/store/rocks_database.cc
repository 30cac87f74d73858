#include "store/rocks_database.h"

#include <fcntl.h>
#include <rocksdb/cache.h>
#include <rocksdb/compaction_filter.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/sst_partitioner.h>
#include <rocksdb/table.h>
#include <rocksdb/user_write_callback.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <functional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "store/log_check.h"
#include "store/log_reads.h"

namespace colonnade {
namespace {

constexpr size_t kMiB = size_t{1} << 20;

using PrunerMap = std::unordered_map<SpaceId, Pruner>;

// Failures reach the user as errors, and a log file would slow every start.
class SilentLogger final : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::NUM_INFO_LOG_LEVELS) {}
  void Logv(const char* /*format*/, va_list /*args*/) override {}
  void Logv(rocksdb::InfoLogLevel /*level*/, const char* /*format*/, va_list /*args*/) override {}
};

class WhenLogged final : public rocksdb::UserWriteCallback {
 public:
  explicit WhenLogged(std::function<void()> action) : action_(std::move(action)) {}

  void OnWriteEnqueued() override {}
  void OnWalWriteFinish() override { action_(); }

 private:
  const std::function<void()> action_;
};

class PruningFilter final : public rocksdb::CompactionFilter {
 public:
  PruningFilter(PrunerMap pruners, int64_t time) : pruners_(std::move(pruners)), time_(time) {}

  const char* Name() const override { return "ColonnadePruning"; }

  bool Filter(int /*level*/, const rocksdb::Slice& key, const rocksdb::Slice& value,
              std::string* new_value, bool* value_changed) const override {
    try {
      const auto space = ByteReader(key.ToStringView()).BigEndian(sizeof(SpaceId));
      const auto pruner = pruners_.find(static_cast<SpaceId>(space));
      if (pruner == pruners_.end()) return false;
      std::optional<std::string> pruned = pruner->second(value.ToStringView(), time_);
      if (!pruned) return false;
      *new_value = std::move(*pruned);
      *value_changed = true;
      return new_value->empty();
    } catch (const Error&) {
      return false;  // A damaged entry stays, for its reader to report.
    }
  }

 private:
  const PrunerMap pruners_;
  const int64_t time_;
};

rocksdb::BlockBasedTableOptions TableOptions(size_t cache_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::HyperClockCacheOptions(cache_bytes).MakeSharedCache();
  // Scans are faster than with 4 KiB, and point reads no slower.
  table.block_size = 8 << 10;
  // A search within a block is bound by cache misses, which these cut to a few.
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
  table.block_restart_interval = 4;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  // In small pieces within the cache, so that neither memory nor opening time grows with the data.
  table.index_type = rocksdb::BlockBasedTableOptions::kTwoLevelIndexSearch;
  table.partition_filters = true;
  table.cache_index_and_filter_blocks = true;
  // Every get asks each file of the top level, and those are few.
  table.metadata_cache_options.partition_pinning = rocksdb::PinningTier::kFlushedAndSimilar;
  table.index_block_search_type = rocksdb::BlockBasedTableOptions::kAuto;
  table.uniform_cv_threshold = 0.2;
  return table;
}

rocksdb::Options TunedOptions(size_t memory_bytes) {
  rocksdb::Options options;
  options.env = EnvForDamagedLogs();
  options.info_log = std::make_shared<SilentLogger>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.skip_stats_update_on_db_open = true;
  // With a limit, files are opened when first read.
  options.max_open_files = 512;
  options.max_file_opening_threads = 1;
  options.table_cache_numshardbits = 2;
  options.allow_fallocate = false;
  // Or the blocks of deleted files would fill the cache, however little is stored.
  options.uncache_aggressiveness = 1000;
  options.max_manifest_file_size = 4 * kMiB;
  options.bytes_per_sync = 4 * kMiB;
  // Commits are made one at a time.
  options.allow_concurrent_memtable_write = false;

  options.write_buffer_size = std::clamp(memory_bytes / 6, kMiB, 64 * kMiB);
  // Most lookups find their key, and a filter on the last level would only delay them.
  options.optimize_filters_for_hits = true;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  const size_t buffer_bytes = options.write_buffer_size * options.max_write_buffer_number;
  const size_t cache_bytes = std::max(memory_bytes, buffer_bytes + kMiB) - buffer_bytes;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(TableOptions(cache_bytes)));

  // Rows are already packed, and loads and point reads are bound by the CPU.
  options.compression = rocksdb::kNoCompression;
  options.max_bytes_for_level_base = 512 * kMiB;
  // Files below the top level hold one space each, so that a drop can delete them whole.
  options.sst_partitioner_factory = rocksdb::NewSstPartitionerFixedPrefixFactory(sizeof(SpaceId));
  // Otherwise a load is rewritten at once, only to clear its sequence numbers.
  options.bottommost_file_compaction_delay = 30 * 24 * 60 * 60;
  return options;
}

// RocksDB never removes the copy of its options that it was writing when it crashed.
void RemoveDrafts(const std::filesystem::path& folder) {
  std::error_code left_for_the_next_open;
  for (std::filesystem::directory_iterator file(folder, left_for_the_next_open), end; file != end;
       file.increment(left_for_the_next_open)) {
    if (file->path().extension() == ".dbtmp") ::unlink(file->path().c_str());
  }
}

}  // namespace

// RocksDB has a lock too, but reports a clash as it does any other I/O error.
class RocksDatabase::FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder) {
    std::error_code error;
    if (std::filesystem::create_directories(folder, error)) SyncDirectory(folder / "..");
    if (error) Fail(ErrorCode::kIo, "Cannot create {}: {}", folder.string(), error.message());
    descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor_ < 0) FailWithErrno("open", folder);
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
    const int cause = errno;
    close(descriptor_);
    errno = cause;
    if (cause != EWOULDBLOCK) FailWithErrno("lock", folder);
    Fail(ErrorCode::kConflict,
         "{} is in use by another process or connection, such as a running server. Close that one, "
         "or use another folder",
         folder.string());
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_ = -1;
};

class RocksDatabase::Pruners final : public rocksdb::CompactionFilterFactory {
 public:
  explicit Pruners(Timeline& timeline) : timeline_(timeline) {}

  const char* Name() const override { return "ColonnadePruners"; }

  std::unique_ptr<rocksdb::CompactionFilter> CreateCompactionFilter(
      const rocksdb::CompactionFilter::Context& /*context*/) override {
    const std::lock_guard lock(mutex_);
    return std::make_unique<PruningFilter>(pruners_, timeline_.Horizon());
  }

  void Set(SpaceId space, Pruner pruner) {
    const std::lock_guard lock(mutex_);
    pruners_.erase(space);
    if (pruner) pruners_.emplace(space, std::move(pruner));
  }

 private:
  Timeline& timeline_;
  std::mutex mutex_;
  PrunerMap pruners_;  // Guarded by mutex_.
};

RocksDatabase::RocksDatabase(const std::filesystem::path& folder, const Resources& resources)
    : lock_(std::make_unique<FolderLock>(folder)),
      timeline_(resources.clock),
      pruners_(std::make_shared<Pruners>(timeline_)),
      options_(std::make_unique<rocksdb::Options>(TunedOptions(resources.store_bytes()))),
      mark_(std::make_shared<Watermark>(folder)),
      recovery_(*options_, resources.temp_dir),
      reclaimer_(*options_),
      syncs_([this] {
        const uint64_t sequence = written_;
        recovery_.SyncLog(*db_);
        mark_->Raise(sequence);
      }) {
  options_->compaction_filter_factory = pruners_;
  // Compactions give way to queries. If they fall behind, RocksDB slows writers down.
  Check(options_->env->LowerThreadPoolCPUPriority(rocksdb::Env::LOW, rocksdb::CpuPriority::kLow));
  db_ = OpenCheckingLogs(folder, *options_, mark_);
  RemoveDrafts(folder);
  reclaimer_.Start(*db_);
}

RocksDatabase::~RocksDatabase() {
  reclaimer_.Stop();
  // Spares the next start a replay. If it fails, the log still has everything.
  if (FlushAtOnce(*db_).ok()) reclaimer_.Finish();
}

void RocksDatabase::AcceptLostWrites(const std::filesystem::path& folder,
                                     const std::function<void()>& keep_files) {
  const FolderLock lock(folder);
  if (!LacksWrites(folder, TunedOptions(0))) return;
  keep_files();
  Watermark::Reset(folder);
}

void RocksDatabase::Write(rocksdb::WriteBatch& batch, Durability durability) {
  rocksdb::WriteOptions options;
  options.sync = durability == Durability::kSynced;
  // A batch this long takes about as long to enter the write buffer as the log takes to sync. If
  // the writer before it asked for a sync, this one probably will, so the two run side by side.
  constexpr uint32_t kLongBatch = 200;
  if (!options.sync && sync_was_asked_.exchange(false) && batch.Count() >= kLongBatch) {
    std::promise<void> logged;
    // A failure leaves the writes unsynced, for the writer's own Sync to report.
    early_sync_ = std::async(std::launch::async, [this, start = logged.get_future()]() mutable {
      start.get();
      syncs_.Await();
    });
    WhenLogged start_sync([&] {
      syncs_.CountWrite();
      logged.set_value();
    });
    CheckChange(db_->WriteWithCallback(options, &batch, &start_sync));
    written_ = db_->GetLatestSequenceNumber();
  } else {
    CheckChange(db_->Write(options, &batch));
    written_ = db_->GetLatestSequenceNumber();
    options.sync ? mark_->Raise(written_) : syncs_.CountWrite();
  }
}

void RocksDatabase::Ingest(const std::vector<std::string>& files,
                           const rocksdb::IngestExternalFileOptions& options) {
  CheckChange(db_->IngestExternalFile(files, options));
}

void RocksDatabase::Sync() {
  sync_was_asked_ = true;
  syncs_.Await();
}

void RocksDatabase::Flush() { CheckChange(FlushAtOnce(*db_)); }

void RocksDatabase::SetPruner(SpaceId space, Pruner pruner) {
  pruners_->Set(space, std::move(pruner));
}

uint64_t RocksDatabase::EstimateBytes(std::string_view begin, std::string_view end) const {
  const rocksdb::Range range(begin, end);
  uint64_t bytes = 0;
  Check(db_->GetApproximateSizes({.include_memtables = true}, db_->DefaultColumnFamily(), &range, 1,
                                 &bytes));
  return bytes;
}

SizeEstimate RocksDatabase::EstimateSize(SpaceId space) const {
  const std::string begin = SpaceKey(space);
  const std::string end = SpaceKey(space + 1);
  const rocksdb::Range range(begin, end);
  SizeEstimate size;
  db_->GetApproximateMemTableStats(range, &size.entries, &size.bytes);
  uint64_t stored_bytes = 0;
  Check(db_->GetApproximateSizes(&range, 1, &stored_bytes));
  size.bytes += stored_bytes;

  // The files that overlap the space give the size of a typical entry.
  rocksdb::TablePropertiesCollection files;
  Check(db_->GetPropertiesOfTablesInRange(db_->DefaultColumnFamily(), &range, 1, &files));
  double file_entries = 0;
  double file_bytes = 1;
  for (const auto& [name, file] : files) {
    file_entries += static_cast<double>(file->num_entries - file->num_deletions);
    file_bytes += static_cast<double>(file->data_size + file->index_size + file->filter_size);
  }
  size.entries +=
      static_cast<uint64_t>(static_cast<double>(stored_bytes) * file_entries / file_bytes);
  return size;
}

}  // namespace colonnade
