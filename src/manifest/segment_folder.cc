#include "manifest/segment_folder.h"

#include <charconv>

#include "base/error.h"
#include "base/file.h"
#include "s3/objects.h"

namespace colonnade {

StoredSegment::StoredSegment(SegmentId id, std::filesystem::path path,
                             std::shared_ptr<const Segment> segment, bool has_file)
    : id_(id), path_(std::move(path)), segment_(std::move(segment)), has_file_(has_file) {}

StoredSegment::~StoredSegment() {
  std::error_code left_for_the_next_open;
  if (has_file_ && !listed_ && doubts_ == 0) std::filesystem::remove(path_, left_for_the_next_open);
}

SegmentFolder::SegmentFolder(std::filesystem::path path, Store& store, size_t spare_bytes,
                             std::string url)
    : path_(std::move(path)),
      url_(std::move(url)),
      store_(store),
      spare_bytes_(std::make_shared<std::atomic<int64_t>>(spare_bytes)) {
  std::filesystem::create_directory(path_);
}

void SegmentFolder::Sync() {
  // Whichever process made the folder may have ended before it could do this.
  if (!name_synced_) SyncDirectory(path_.parent_path());
  name_synced_ = true;
  SyncDirectory(path_);
}

std::filesystem::path SegmentFolder::PathOf(SegmentId id) const {
  return path_ / fmt::format("{}.segment", id);
}

std::string SegmentFolder::UrlOf(SegmentId id) const {
  return fmt::format("{}/{}", url_, PathOf(id).filename().native());
}

std::shared_ptr<const Segment> SegmentFolder::OpenListed(SegmentId id) const try {
  try {
    return Segment::Open(PathOf(id));
  } catch (const Error&) {
    if (url_.empty()) throw;
  }
  s3::Download(UrlOf(id), PathOf(id));
  return Segment::Open(PathOf(id));
} catch (const Error& error) {
  if (error.code() != ErrorCode::kNotFound) throw;
  Fail(ErrorCode::kDamaged, "Segment {} is missing. Restore a backup, or drop the table",
       url_.empty() ? PathOf(id).string() : UrlOf(id));
}

std::shared_ptr<StoredSegment> SegmentFolder::Add(SegmentId id, std::string bytes,
                                                  Write when) const {
  constexpr size_t kMaxUnwrittenBytes = size_t{1} << 20;
  const std::filesystem::path path = PathOf(id);
  if (bytes.size() <= (when == Write::kNow ? kMaxInlineBytes : kMaxUnwrittenBytes)) {
    return std::make_shared<StoredSegment>(id, path, Segment::InMemory(std::move(bytes)), false);
  }
  try {
    WriteSyncedFile(path, bytes);
    return std::make_shared<StoredSegment>(id, path, Segment::Open(path), true);
  } catch (const Error&) {
    std::error_code left_for_the_next_open;
    std::filesystem::remove(path, left_for_the_next_open);
    auto kept = when == Write::kWhenListed ? KeepInSpareMemory(std::move(bytes)) : nullptr;
    if (!kept) throw;
    return std::make_shared<StoredSegment>(id, path, std::move(kept), false);
  }
}

std::shared_ptr<const Segment> SegmentFolder::KeepInSpareMemory(std::string bytes) const {
  const int64_t size = std::ssize(bytes);
  const std::shared_ptr<const Segment> segment = Segment::InMemory(std::move(bytes));
  const bool fits = (*spare_bytes_ -= size) >= 0;
  const std::shared_ptr<const Segment> counted(
      segment.get(), [segment, size, spare = spare_bytes_](const Segment*) { *spare += size; });
  return fits ? counted : nullptr;
}

void SegmentFolder::RemoveAllBut(const std::set<SegmentId>& kept) const {
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(path_)) {
    const std::string stem = file.stem().string();
    SegmentId id = 0;
    std::from_chars(stem.data(), stem.data() + stem.size(), id);
    if (file == PathOf(id) && !kept.contains(id)) std::filesystem::remove(file);
  }
}

}  // namespace colonnade
