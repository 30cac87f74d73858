#include "maintenance/backup/backup_folder.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "s3/urls.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarkerText = "Colonnade backups, format ";

std::string FileOfBackup(uint64_t number) {
  return fmt::format("{}/{}", BackupPlace::kLists, number);
}

}  // namespace

BackupFolder::BackupFolder(const fs::path& path, Use use)
    : name_(path),
      place_(s3::NamesS3(name_) ? PlaceInS3(s3::PlainUrl(name_)) : PlaceInFolder(name_)) {
  if (use == Use::kWrite) place_->BeginIfEmpty(fmt::format("{}{}\n", kMarkerText, kBackupFormat));
  RequireMarker();
  use == Use::kWrite ? place_->BeginWriting() : place_->BeginReading();
}

void BackupFolder::RequireMarker() const {
  place_->RequireExisting();
  const std::optional<std::string> text = place_->Read(BackupPlace::kMarker);
  if (!text) {
    Fail(ErrorCode::kInvalid,
         "{} is not a folder of Colonnade's backups. Name one that is or, to start one, a new or "
         "empty folder",
         name_);
  }
  uint64_t format = 0;
  if (!text->starts_with(kMarkerText) ||
      !absl::SimpleAtoi(text->substr(kMarkerText.size()), &format)) {
    Fail(ErrorCode::kDamaged, "{} is damaged. It should have the one line \"{}{}\"",
         place_->NameOf(BackupPlace::kMarker), kMarkerText, kBackupFormat);
  }
  RequireKnownFormat(format, name_);
}

std::vector<uint64_t> BackupFolder::Numbers() const {
  std::vector<uint64_t> numbers;
  place_->List(BackupPlace::kLists, [&](const std::string& file, uint64_t /*bytes*/) {
    uint64_t number = 0;
    if (absl::SimpleAtoi(file.substr(file.rfind('/') + 1), &number) &&
        file == FileOfBackup(number)) {
      numbers.push_back(number);
    }
  });
  std::ranges::sort(numbers);
  return numbers;
}

Contents BackupFolder::Read(uint64_t number) const {
  const std::optional<std::string> bytes = place_->Read(FileOfBackup(number));
  if (!bytes) {
    Fail(ErrorCode::kNotFound, "There is no backup {0}. See `colonnade backup --list {1}`", number,
         name_);
  }
  return Contents::Decode(*bytes, place_->NameOf(FileOfBackup(number)));
}

uint64_t BackupFolder::Commit(const Contents& contents) {
  place_->Sync();
  const std::vector<uint64_t> earlier = Numbers();
  const uint64_t number = earlier.empty() ? 1 : earlier.back() + 1;
  chunks_.WriteWhole(FileOfBackup(number), contents.Encode());
  place_->Sync();
  return number;
}

BackupFolder::Removed BackupFolder::KeepLast(uint64_t count, const std::string& source) {
  place_->BeginRemoving();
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
  for (const uint64_t number : doomed) place_->Remove(FileOfBackup(number));
  // No backup may come back after a power cut, and lack its chunks.
  place_->Sync();
  return {doomed.size(), chunks_.RemoveAllBut(needed)};
}

}  // namespace colonnade::maintenance
