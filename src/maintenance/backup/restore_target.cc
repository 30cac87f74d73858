#include "maintenance/backup/restore_target.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/file.h"
#include "maintenance/backup/folders.h"
#include "maintenance/backup/format.h"

namespace colonnade::maintenance {

namespace fs = std::filesystem;

RestoreTarget::RestoreTarget(fs::path folder) : folder_(std::move(folder)) {
  const auto refuse = [&] {
    Fail(ErrorCode::kAlreadyExists,
         "{} is not an empty folder, and a restore replaces nothing. Move it away, or name a new "
         "folder with --db",
         folder_.string());
  };
  if (fs::exists(folder_) && !fs::is_directory(folder_)) refuse();
  was_missing_ = fs::create_directories(folder_);
  lock_ = TryLock(folder_, Sharing::kAlone);
  if (!lock_) Fail(ErrorCode::kConflict, "Another restore is at work in {}", folder_.string());
  if (!HasOnlyLeftovers()) refuse();
  Clear();
  fs::create_directories(draft_);
  SyncPath(draft_);
  fs::permissions(draft_, fs::perms::owner_all);
}

RestoreTarget::~RestoreTarget() {
  try {
    if (!HasOnlyLeftovers()) return;
    Clear();
    if (was_missing_) fs::remove(folder_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next restore clears it.
  }
}

bool RestoreTarget::HasOnlyLeftovers() const {
  const fs::path tmp = draft_.parent_path();
  std::set<std::string> names = NamesIn(folder_);
  if (fs::is_directory(fs::symlink_status(tmp))) {
    const std::set<std::string> inner = NamesIn(tmp);
    if (inner.size() == inner.count(draft_.filename())) names.erase(tmp.filename());
  }
  // Opening a database empties its `tmp`, so beside a draft there is nothing that was ever used.
  return names.empty() || (fs::exists(draft_) && std::ranges::all_of(names, IsBackedUpName));
}

// In this order, whatever a crash leaves is still known for a leftover.
void RestoreTarget::Clear() const {
  for (const std::string& name : NamesIn(folder_)) {
    if (IsBackedUpName(name)) fs::remove_all(folder_ / name);
  }
  SyncDirectory(folder_);
  fs::remove_all(draft_);
  fs::remove(draft_.parent_path());
}

void RestoreTarget::Publish() const {
  for (const std::string& name : NamesIn(draft_)) {
    if (IsBackedUpName(name)) fs::rename(draft_ / name, folder_ / name);
  }
  SyncDirectory(folder_);
  fs::rename(draft_ / "store", folder_ / "store");
  SyncDirectory(folder_);
  std::error_code emptied_when_opened;
  fs::remove_all(draft_, emptied_when_opened);
}

}  // namespace colonnade::maintenance
