#include "tables/damaged_folder.h"

#include "base/error.h"
#include "base/file.h"
#include "store/log_check.h"
#include "store/rocks_database.h"

namespace colonnade {
namespace {

void LinkDurably(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (!std::filesystem::is_directory(from)) return std::filesystem::create_hard_link(from, to);
  std::filesystem::create_directory(to);
  for (const std::filesystem::path& entry : std::filesystem::directory_iterator(from)) {
    LinkDurably(entry, to / entry.filename());
  }
  SyncDirectory(to);
}

std::filesystem::path KeepForSalvage(const std::filesystem::path& folder) try {
  std::filesystem::path kept;
  int number = 0;
  do {
    kept = folder / fmt::format("salvage-{}", ++number);
  } while (!std::filesystem::create_directory(kept));
  for (const char* part : {"store", "segments", "tablespaces"}) {
    if (std::filesystem::exists(folder / part)) LinkDurably(folder / part, kept / part);
  }
  SyncDirectory(kept);
  SyncDirectory(folder);
  return kept;
} catch (const std::filesystem::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot keep {} for salvage: {}", error.path1().string(),
       error.code().message());
}

}  // namespace

void RequireStoreIfUsed(const std::filesystem::path& folder) {
  const std::filesystem::path store = folder / "store";
  if (std::filesystem::exists(folder / "colonnade-backup") && !HasStoreFiles(store)) {
    Fail(ErrorCode::kInvalid,
         "{0} holds backups, and is not a database. Make one with `colonnade restore --db NEW {0}`",
         folder.string());
  }
  // The first is made only once the store is.
  if (!std::filesystem::exists(folder / "segments") || HasStoreFiles(store)) return;
  Fail(ErrorCode::kDamaged,
       "The files of {} are missing. Nothing was changed. Restore the database from a backup, or "
       "name an empty folder for a new one",
       store.string());
}

std::optional<std::filesystem::path> AcceptLostWrites(const std::filesystem::path& folder) {
  std::optional<std::filesystem::path> kept;
  if (HasStoreFiles(folder / "store")) {
    RocksDatabase::AcceptLostWrites(folder / "store", [&] { kept = KeepForSalvage(folder); });
  }
  return kept;
}

}  // namespace colonnade
