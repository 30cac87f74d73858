// A writer locks the folder. Readers share the marker's lock, which a removal takes alone.

#include <atomic>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/file.h"
#include "maintenance/backup/backup_place.h"
#include "maintenance/backup/folders.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

class FolderPlace final : public BackupPlace {
 public:
  explicit FolderPlace(fs::path path) : path_(std::move(path)) {}

  std::string NameOf(const std::string& file) const override { return path_ / file; }

  void RequireExisting() const override {
    if (const fs::path above = path_.parent_path().parent_path();
        fs::is_regular_file(path_) && fs::exists(above / kMarker)) {
      Fail(ErrorCode::kInvalid, "Name the whole folder, {}, and choose a backup with --number",
           (above.empty() ? "." : above).string());
    }
    if (!fs::is_directory(path_)) {
      Fail(ErrorCode::kNotFound, "There is no folder {}", path_.string());
    }
  }

  void BeginIfEmpty(std::string_view marker) override {
    if (fs::exists(path_) && !fs::is_directory(path_)) {
      Fail(ErrorCode::kInvalid, "{} is a file. Name a folder for the backups", path_.string());
    }
    fs::create_directories(path_);
    Lock(path_, Sharing::kAlone);
    std::set<std::string> names = NamesIn(path_);
    const fs::path draft = fs::path(marker_).concat(".new");
    names.erase(draft.filename());
    if (!names.empty()) return;
    // It will hold every row, and the users' password hashes.
    std::error_code not_ours;
    fs::permissions(path_, fs::perms::others_all, fs::perm_options::remove, not_ours);
    WriteSyncedFile(draft, marker);
    fs::rename(draft, marker_);
  }

  void BeginReading() override { Lock(marker_, Sharing::kShared); }

  void BeginWriting() override {
    // The marker must not be lost while anything else stays.
    SyncDirectory(path_);
    fs::remove_all(partial_);
    for (const fs::path& folder : {partial_, path_ / kChunks, path_ / kLists}) {
      fs::create_directory(folder);
    }
    SyncPath(path_ / kLists);
  }

  void BeginRemoving() override {
    no_readers_ = TryLock(marker_, Sharing::kAlone);
    if (!no_readers_) Fail(ErrorCode::kConflict, "A backup in {} is being read", path_.string());
  }

  std::optional<std::string> Read(const std::string& file) const override {
    return ReadWholeFile(path_ / file);
  }

  void List(const std::string& folder, const Visit& visit) const override {
    if (!fs::exists(path_ / folder)) return;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_ / folder)) {
      if (entry.is_regular_file()) visit(entry.path().lexically_relative(path_), entry.file_size());
    }
  }

  void Write(const std::string& file, std::string_view bytes) override {
    Reuse(file);
    const fs::path draft = partial_ / std::to_string(drafts_++);
    WriteSyncedFile(draft, bytes);
    fs::rename(draft, path_ / file);
  }

  void Reuse(const std::string& file) override {
    const std::scoped_lock lock(mutex_);
    for (fs::path folder = fs::path(file).parent_path(); !folder.empty();
         folder = folder.parent_path()) {
      if (unsynced_.insert(folder).second) fs::create_directory(path_ / folder);
    }
  }

  void Remove(const std::string& file) override {
    fs::remove(path_ / file);
    Reuse(file);
  }

  void Sync() override {
    for (const fs::path& folder : std::exchange(unsynced_, {})) SyncDirectory(path_ / folder);
  }

 private:
  void Lock(const fs::path& path, Sharing sharing) {
    lock_ = TryLock(path, sharing);
    if (lock_) return;
    Fail(ErrorCode::kConflict, "A backup is at work in {}. Try again when it has finished",
         path_.string());
  }

  const fs::path path_;
  const fs::path marker_ = path_ / kMarker;
  const fs::path partial_ = path_ / "partial";
  net::Descriptor lock_;
  net::Descriptor no_readers_;
  std::atomic<uint64_t> drafts_ = 0;
  std::mutex mutex_;
  std::set<fs::path> unsynced_;  // Folders. Guarded by mutex_.
};

}  // namespace

std::unique_ptr<BackupPlace> PlaceInFolder(const std::string& path) {
  return std::make_unique<FolderPlace>(path);
}

}  // namespace colonnade::maintenance
