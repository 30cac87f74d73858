#include "tablespace/generate/output_folder.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "base/error.h"
#include "base/file.h"
#include "external/folders.h"
#include "tablespace/format/folder.h"
#include "types/number.h"

namespace colonnade::tablespace::generate {
namespace {

// The first thing in a generated tablespace that generating did not put there.
std::optional<std::filesystem::path> FindStranger(const std::filesystem::path& folder) {
  for (const auto& entry : EntriesOf(folder)) {
    const std::filesystem::path name = entry.path().filename();
    const bool is_own = entry.path() == StoreFolder(folder) ||
                        (entry.is_regular_file() && (name == "partition-map" || name == "engine" ||
                                                     name == "init-statements"));
    if (!is_own) return entry.path();
  }
  for (const auto& entry : EntriesOf(StoreFolder(folder))) {
    const bool is_own = entry.is_regular_file() && entry.path().extension() == ".db" &&
                        std::ranges::all_of(entry.path().stem().string(), IsDigit);
    if (!is_own) return entry.path();
  }
  return std::nullopt;
}

void CreateFolder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) Fail(ErrorCode::kIo, "Cannot create {}: {}", folder.string(), error.message());
}

}  // namespace

OutputFolder::OutputFolder(const std::filesystem::path& output, const std::string& name)
    : target_(output / name), work_(output / (".generating-" + name)) {
  CreateFolder(output);
  CheckTarget();
  CreateFolder(work_);
  lock_.reset(::opendir(work_.c_str()));
  if (!lock_) FailWithErrno("open", work_);
  if (::flock(::dirfd(lock_.get()), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) FailWithErrno("lock", work_);
    Fail(ErrorCode::kConflict, "{} is already being generated", target_.string());
  }
  for (const std::filesystem::path& folder : {draft(), temp()}) {
    std::filesystem::remove_all(folder);
    CreateFolder(folder);
  }
}

OutputFolder::~OutputFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(work_, ignored);
}

void OutputFolder::CheckTarget() const {
  const std::filesystem::file_status status = std::filesystem::symlink_status(target_);
  if (!exists(status) || (is_directory(status) && is_empty(target_))) return;
  if (!is_directory(status) || !IsTablespaceFolder(target_)) {
    Fail(ErrorCode::kAlreadyExists,
         "{} exists, and is not an earlier output. Move it, or choose another output folder",
         target_.string());
  }
  if (const std::optional<std::filesystem::path> stranger = FindStranger(target_)) {
    Fail(ErrorCode::kAlreadyExists,
         "{} is no part of an earlier output. Move it, or choose another output folder",
         stranger->string());
  }
}

void OutputFolder::Publish() {
  CheckTarget();
  const std::filesystem::path from = draft();
  const bool replaces = exists(target_);
  if (!replaces || ::syscall(SYS_renameat2, AT_FDCWD, from.c_str(), AT_FDCWD, target_.c_str(),
                             RENAME_EXCHANGE) != 0) {
    // Network file systems cannot exchange two names.
    if (replaces) std::filesystem::rename(target_, temp() / "replaced");
    std::filesystem::rename(from, target_);
  }
  SyncDirectory(target_.parent_path());
}

}  // namespace colonnade::tablespace::generate
