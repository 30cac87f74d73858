#include "store/rocks_recovery.h"

#include <fcntl.h>
#include <rocksdb/db.h>
#include <rocksdb/file_system.h>
#include <rocksdb/listener.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <future>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "store/rocks_calls.h"

namespace colonnade {
namespace {

constexpr std::chrono::milliseconds kShortestPause(10);
constexpr std::chrono::milliseconds kLongestPause(30'000);

// Throws kIo unless the disk takes a file of this size.
void RequireRoom(const std::filesystem::path& temp_dir, uint64_t bytes) {
  const std::filesystem::path path = temp_dir / "room";
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  int cause = file < 0 ? errno : ::posix_fallocate(file, 0, static_cast<off_t>(bytes + 1));
  if (cause == 0 && ::fdatasync(file) != 0) cause = errno;
  if (file >= 0) ::close(file);
  ::unlink(path.c_str());
  if (cause == 0) return;
  Fail(ErrorCode::kIo,
       "The store takes no writes, because of the disk of {}: {}. It will again once that disk "
       "works and has {} MiB free",
       temp_dir.parent_path().string(), std::generic_category().message(cause), (bytes >> 20) + 1);
}

uint64_t PropertyOf(rocksdb::DB& db, const std::string& name) {
  uint64_t value = 0;
  db.GetIntProperty(name, &value);
  return value;
}

// Whether compactions have fallen so far behind that RocksDB holds writers back.
bool WritesWait(rocksdb::DB& db) {
  return PropertyOf(db, rocksdb::DB::Properties::kActualDelayedWriteRate) > 0 ||
         PropertyOf(db, rocksdb::DB::Properties::kIsWriteStopped) > 0;
}

}  // namespace

// An ingestion that fails to write RocksDB's manifest deletes its files. Yet the record may have
// reached the disk, and after a crash the store could not open without them. So such a failure
// puts off all deleting until there is a new manifest.
class RocksRecovery::Files final : public rocksdb::FileSystemWrapper {
 public:
  using FileSystemWrapper::FileSystemWrapper;

  const char* Name() const override { return "ColonnadeKeptFiles"; }

  rocksdb::IOStatus DeleteFile(const std::string& path, const rocksdb::IOOptions& options,
                               rocksdb::IODebugContext* context) override {
    if (const std::lock_guard lock(mutex_); keeping_) {
      kept_.push_back(path);
      return rocksdb::IOStatus::OK();
    }
    return target()->DeleteFile(path, options, context);
  }

  void Keep() {
    const std::lock_guard lock(mutex_);
    keeping_ = true;
  }

  void Release() {
    const std::lock_guard lock(mutex_);
    keeping_ = false;
    std::error_code left_for_the_next_open;
    for (const std::string& path : std::exchange(kept_, {})) {
      std::filesystem::remove(path, left_for_the_next_open);
    }
  }

 private:
  std::mutex mutex_;
  bool keeping_ = false;           // Guarded by mutex_.
  std::vector<std::string> kept_;  // Likewise.
};

// Chooses which errors stop RocksDB. Its Resume waits for ever if an earlier request to flush is
// still queued, and a flush that starts on a stopped database leaves its request there for good.
class RocksRecovery::Listener final : public rocksdb::EventListener {
 public:
  explicit Listener(RocksRecovery& owner) : owner_(owner) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    using enum rocksdb::BackgroundErrorReason;
    if (reason == kCompaction && (error->IsCorruption() || error->IsPathNotFound())) {
      // A damaged table can be dropped only while writes go on. No retry gets past the damage, so
      // writers that would wait for one are stopped.
      *error = writes_wait_ ? rocksdb::Status(*error, rocksdb::Status::kHardError)
                            : rocksdb::Status::OK();
      return;
    }
    if (!error->IsIOError() || reason == kAsyncFileOpen) return;
    owner_.NoteCause(*error);
    if (reason == kCompaction) {
      owner_.compaction_failed_ = true;
    } else {
      if (reason == kManifestWrite) owner_.files_->Keep();
      ++owner_.failures_;
    }
    // A flush may be about to start beside these. They reach their callers in any case.
    if (reason == kCompaction || reason == kManifestWrite || reason == kWriteCallback) {
      *error = rocksdb::Status::OK();
      return;
    }
    // The rest come from the flush itself, or from the one thread that could ask for another.
    if (reason == kMemTable) AwaitFlushes();
    // Of the severities that end the waits of writers, only this one allows Resume.
    *error = rocksdb::Status(*error, rocksdb::Status::kHardError);
  }

  // This comes before the compaction's error.
  void OnCompactionCompleted(rocksdb::DB* db, const rocksdb::CompactionJobInfo& job) override {
    if (!job.status.ok()) writes_wait_ = WritesWait(*db);
  }

  // RocksDB's own recovery polls slowly, knows only of full disks, and would shut ours out.
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* automatic) override {
    *automatic = false;
  }

  // Resume has now started any earlier request, and has yet to make its own.
  void OnMemTableSealed(const rocksdb::MemTableInfo& /*buffer*/) override {
    if (owner_.resuming_) AwaitFlushes();
  }

 private:
  // One thread runs the flushes in order, and each may start one more as it ends.
  void AwaitFlushes() const {
    for (int round = 0; round < 2; ++round) {
      auto* const reached = new std::promise<void>();
      const std::future<void> done = reached->get_future();
      const auto arrive = [](void* promise) {
        std::unique_ptr<std::promise<void>>(static_cast<std::promise<void>*>(promise))->set_value();
      };
      owner_.env_->Schedule(arrive, reached, rocksdb::Env::HIGH);
      done.wait();
    }
  }

  RocksRecovery& owner_;
  std::atomic<bool> writes_wait_ = false;
};

RocksRecovery::RocksRecovery(rocksdb::Options& options, std::filesystem::path temp_dir)
    : temp_dir_(std::move(temp_dir)),
      files_(std::make_shared<Files>(options.env->GetFileSystem())),
      env_(rocksdb::NewCompositeEnv(files_)),
      cause_(std::make_unique<rocksdb::Status>()) {
  options.env = env_.get();
  options.listeners.push_back(std::make_shared<Listener>(*this));
  options.max_bgerror_resume_count = 0;
}

RocksRecovery::~RocksRecovery() = default;

void RocksRecovery::NoteCause(const rocksdb::Status& status) {
  // A file that has failed once gives later callers only these reasons.
  const std::string text = status.ToString();
  const bool is_echo = text.find("previous error") != std::string::npos ||
                       text.find("Seen error") != std::string::npos;
  const std::lock_guard lock(cause_mutex_);
  if (cause_->ok() || !is_echo) *cause_ = status;
}

void RocksRecovery::FailWithCause() {
  const std::lock_guard lock(cause_mutex_);
  Check(*cause_);
  std::abort();  // Each failure is noted before it is counted.
}

void RocksRecovery::CheckChange(const rocksdb::Status& status) {
  if (status.ok()) return;
  NoteCause(status);
  ++failures_;
  const std::lock_guard lock(mutex_);  // A sync that is just failing may know the cause.
  FailWithCause();
}

void RocksRecovery::SyncLog(rocksdb::DB& db) {
  const std::lock_guard lock(mutex_);
  if (failures_ == mended_) {
    const rocksdb::Status status = db.SyncWAL();
    if (status.ok()) return;
    NoteCause(status);
    ++failures_;
  }
  FailWithCause();
}

void RocksRecovery::Mend(rocksdb::DB& db) {
  const std::lock_guard lock(mutex_);
  if (failures_ != mended_) {
    // Each attempt that fails leaves RocksDB with one more write buffer. So the disk first has to
    // show that it can take the flush, and attempts that fail even so get rarer.
    if (std::chrono::steady_clock::now() < next_try_) FailWithCause();
    RequireRoom(temp_dir_, PropertyOf(db, rocksdb::DB::Properties::kCurSizeAllMemTables));
    // If the log has failed, the first try only stops RocksDB, which lets the second replace it.
    if (!LeaveFilesBehind(db) && !LeaveFilesBehind(db)) {
      pause_ = std::clamp(2 * pause_, kShortestPause, kLongestPause);
      next_try_ = std::chrono::steady_clock::now() + pause_;
      FailWithCause();
    }
    pause_ = {};
  }
  // RocksDB tries compactions again by itself. If they fall behind, writers would wait for them.
  if (compaction_failed_ && WritesWait(db)) FailWithCause();
  compaction_failed_ = false;
}

bool RocksRecovery::LeaveFilesBehind(rocksdb::DB& db) {
  // A compaction that failed during Resume would make it give up just as it had asked for its
  // flush, which would then stay queued. So they end first. None starts on a stopped database.
  if (db.PauseBackgroundWork().ok()) db.ContinueBackgroundWork().PermitUncheckedError();
  resuming_ = true;
  rocksdb::Status status = db.Resume();
  resuming_ = false;
  const uint64_t failures = failures_;
  // This gives the flush something to do. It also records a sequence number past any that a failed
  // ingestion used up: after a crash, the writes logged since would seem to follow a lost one.
  rocksdb::WriteOptions unlogged;
  unlogged.disableWAL = true;
  unlogged.no_slowdown = true;
  if (status.ok()) status = db.Delete(unlogged, SpaceKey(0));
  if (status.ok()) status = FlushAtOnce(db);
  if (!status.ok()) {
    if (!status.IsIncomplete()) NoteCause(status);
    return false;
  }
  files_->Release();
  mended_ = failures;
  return true;
}

}  // namespace colonnade
