#include "maintenance/backup/backup_folder.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "maintenance/backup/folders.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarkerText = "Colonnade backups, format ";

}  // namespace

BackupFolder::BackupFolder(fs::path path, Use use) : path_(std::move(path)) {
  if (use == Use::kRead) {
    RequireMarker();
    lock_ = TryLock(marker_, Sharing::kShared);
  } else {
    if (fs::exists(path_) && !fs::is_directory(path_)) {
      Fail(ErrorCode::kInvalid, "{} is a file. Name a folder for the backups", path_.string());
    }
    fs::create_directories(path_);
    lock_ = TryLock(path_, Sharing::kAlone);
  }
  if (!lock_) {
    Fail(ErrorCode::kConflict, "A backup is at work in {}. Try again when it has finished",
         path_.string());
  }
  if (use == Use::kRead) return;
  StartIfEmpty();
  RequireMarker();
  // The marker must not be lost while anything else stays.
  SyncDirectory(path_);
  chunks_.StartWriting();
  fs::create_directory(lists_);
  SyncPath(lists_);
}

void BackupFolder::StartIfEmpty() const {
  std::set<std::string> names = NamesIn(path_);
  const fs::path draft = fs::path(marker_).concat(".new");
  names.erase(draft.filename());
  if (!names.empty()) return;
  // It will hold every row, and the users' password hashes.
  std::error_code not_ours;
  fs::permissions(path_, fs::perms::others_all, fs::perm_options::remove, not_ours);
  WriteSyncedFile(draft, fmt::format("{}{}\n", kMarkerText, kBackupFormat));
  fs::rename(draft, marker_);
}

void BackupFolder::RequireMarker() const {
  if (const fs::path above = path_.parent_path().parent_path();
      fs::is_regular_file(path_) && fs::exists(above / marker_.filename())) {
    Fail(ErrorCode::kInvalid, "Name the whole folder, {}, and choose a backup with --number",
         (above.empty() ? "." : above).string());
  }
  if (!fs::is_directory(path_)) Fail(ErrorCode::kNotFound, "There is no folder {}", path_.string());
  const std::optional<std::string> text = ReadWholeFile(marker_);
  if (!text) {
    Fail(ErrorCode::kInvalid,
         "{} is not a folder of Colonnade's backups. Name one that is or, to start one, a new or "
         "empty folder",
         path_.string());
  }
  uint64_t format = 0;
  if (!text->starts_with(kMarkerText) ||
      !absl::SimpleAtoi(text->substr(kMarkerText.size()), &format)) {
    Fail(ErrorCode::kDamaged, "{} is damaged. It should have the one line \"{}{}\"",
         marker_.string(), kMarkerText, kBackupFormat);
  }
  RequireKnownFormat(format, path_.native());
}

fs::path BackupFolder::PathOf(uint64_t number) const { return lists_ / std::to_string(number); }

std::vector<uint64_t> BackupFolder::Numbers() const {
  std::vector<uint64_t> numbers;
  if (!fs::exists(lists_)) return numbers;
  for (const std::string& name : NamesIn(lists_)) {
    uint64_t number = 0;
    if (absl::SimpleAtoi(name, &number) && name == std::to_string(number)) {
      numbers.push_back(number);
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

Contents BackupFolder::Read(uint64_t number) const {
  const std::optional<std::string> bytes = ReadWholeFile(PathOf(number));
  if (!bytes) {
    Fail(ErrorCode::kNotFound, "There is no backup {0}. See `colonnade backup --list {1}`", number,
         path_.string());
  }
  return Contents::Decode(*bytes, PathOf(number).native());
}

uint64_t BackupFolder::Commit(const Contents& contents) {
  chunks_.Sync();
  const std::vector<uint64_t> earlier = Numbers();
  const uint64_t number = earlier.empty() ? 1 : earlier.back() + 1;
  chunks_.WriteWhole(PathOf(number), contents.Encode());
  SyncDirectory(lists_);
  return number;
}

BackupFolder::Removed BackupFolder::KeepLast(uint64_t count, const std::string& source) {
  const net::Descriptor no_readers = TryLock(marker_, Sharing::kAlone);
  if (!no_readers) Fail(ErrorCode::kConflict, "A backup in {} is being read", path_.string());
  std::vector<uint64_t> doomed;
  std::vector<uint64_t> needed;
  uint64_t of_source = 0;
  const std::vector<uint64_t> numbers = Numbers();
  for (const uint64_t number : std::views::reverse(numbers)) {
    const Contents contents = Read(number);
    if (contents.source == source && ++of_source > count) {
      doomed.push_back(number);
      continue;
    }
    std::ranges::transform(contents.AllChunks(), std::back_inserter(needed), Chunks::ShortName);
    std::ranges::sort(needed);
    needed.erase(std::ranges::unique(needed).begin(), needed.end());
  }
  for (const uint64_t number : doomed) fs::remove(PathOf(number));
  // No backup may come back after a power cut, and lack its chunks.
  SyncDirectory(lists_);
  return {doomed.size(), chunks_.RemoveAllBut(needed)};
}

}  // namespace colonnade::maintenance
