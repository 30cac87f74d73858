#include "store/rocks_recovery.h"

#include <fcntl.h>
#include <rocksdb/db.h>
#include <rocksdb/file_system.h>
#include <rocksdb/listener.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "store/rocks_database.h"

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

class RocksRecovery::Listener final : public rocksdb::EventListener {
 public:
  explicit Listener(RocksRecovery& owner) : owner_(owner) {}

  void OnBackgroundError(rocksdb::BackgroundErrorReason reason, rocksdb::Status* error) override {
    if (!error->IsIOError()) return;
    // Only this severity both stops all writing and lets it resume.
    *error = rocksdb::Status(*error, rocksdb::Status::kHardError);
    owner_.NoteFailure();
    if (reason == rocksdb::BackgroundErrorReason::kManifestWrite) owner_.files_->Keep();
  }

  // RocksDB's own recovery polls slowly, knows only of full disks, and would shut ours out.
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* automatic) override {
    *automatic = false;
  }

 private:
  RocksRecovery& owner_;
};

RocksRecovery::RocksRecovery(rocksdb::Options& options, std::filesystem::path temp_dir)
    : temp_dir_(std::move(temp_dir)),
      files_(std::make_shared<Files>(options.env->GetFileSystem())),
      env_(rocksdb::NewCompositeEnv(files_)) {
  options.env = env_.get();
  options.listeners.push_back(std::make_shared<Listener>(*this));
  options.max_bgerror_resume_count = 0;
}

RocksRecovery::~RocksRecovery() = default;

void RocksRecovery::Mend(rocksdb::DB& db) {
  const std::lock_guard lock(mutex_);
  const uint64_t failures = failures_;
  if (failures == mended_) return;
  if (std::chrono::steady_clock::now() < next_try_) std::rethrow_exception(refusal_);

  // Each attempt that fails leaves RocksDB with one more write buffer. So the disk first has to
  // show that it can take the flush, and attempts that fail even so get rarer.
  uint64_t buffered_bytes = 0;
  db.GetIntProperty(rocksdb::DB::Properties::kCurSizeAllMemTables, &buffered_bytes);
  RequireRoom(temp_dir_, buffered_bytes);
  try {
    Check(db.Resume());
  } catch (const Error&) {
    refusal_ = std::current_exception();
    pause_ = std::clamp(2 * pause_, kShortestPause, kLongestPause);
    next_try_ = std::chrono::steady_clock::now() + pause_;
    throw;
  }
  pause_ = {};
  if (failures == failures_) files_->Release();
  mended_ = failures;
}

}  // namespace colonnade
