#include "manifest/segment_folder.h"

#include <charconv>

#include "base/file.h"

namespace colonnade {

StoredSegment::StoredSegment(SegmentId id, std::filesystem::path path,
                             std::shared_ptr<const Segment> segment, bool has_file)
    : id_(id), path_(std::move(path)), segment_(std::move(segment)), has_file_(has_file) {}

StoredSegment::~StoredSegment() {
  std::error_code left_for_the_next_open;
  if (has_file_ && !listed_) std::filesystem::remove(path_, left_for_the_next_open);
}

SegmentFolder::SegmentFolder(std::filesystem::path path, Store& store)
    : path_(std::move(path)), store_(store) {
  if (std::filesystem::create_directory(path_)) SyncDirectory(path_.parent_path());
}

std::filesystem::path SegmentFolder::PathOf(SegmentId id) const {
  return path_ / fmt::format("{}.segment", id);
}

std::shared_ptr<StoredSegment> SegmentFolder::Add(SegmentId id, std::string bytes,
                                                  Write when) const {
  constexpr size_t kMaxUnwrittenBytes = size_t{1} << 20;
  const std::filesystem::path path = PathOf(id);
  const bool has_file = bytes.size() > (when == Write::kNow ? kMaxInlineBytes : kMaxUnwrittenBytes);
  if (has_file) WriteSyncedFile(path, bytes);
  return std::make_shared<StoredSegment>(
      id, path, has_file ? Segment::Open(path) : Segment::InMemory(std::move(bytes)), has_file);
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
