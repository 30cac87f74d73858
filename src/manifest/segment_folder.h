#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "columns/segment.h"
#include "store/store.h"

namespace colonnade {

// Larger for a later segment, and never reused.
using SegmentId = uint64_t;

// A segment and its file, if it has one. The file is deleted with the last reference, unless a
// manifest lists it, or might after a crash.
class StoredSegment {
 public:
  StoredSegment(SegmentId id, std::filesystem::path path, std::shared_ptr<const Segment> segment,
                bool has_file);
  ~StoredSegment();
  StoredSegment(const StoredSegment&) = delete;
  StoredSegment& operator=(const StoredSegment&) = delete;

  SegmentId id() const { return id_; }
  const std::shared_ptr<const Segment>& segment() const { return segment_; }

 private:
  friend class Manifest;

  const SegmentId id_;
  const std::filesystem::path path_;
  const std::shared_ptr<const Segment> segment_;
  // Changed only by the one manifest that holds the segment.
  bool has_file_;
  bool listed_ = false;
  std::atomic<int> doubts_ = 0;  // Its places in the folder's doubtful_.
};

// The folder of every table's segment files. If it has a URL, listed segments are objects there,
// and its files are copies that may be removed at any time. Thread-safe.
class SegmentFolder {
 public:
  // Up to this size a segment lies in the store, which saves a file and two syncs.
  static constexpr size_t kMaxInlineBytes = size_t{32} << 10;

  // When a segment's file is written: at once, or if the segment is small, only when a manifest
  // lists it. The latter spares a query that makes one from waiting for the disk. It also
  // lets queries go on while the disk is full: up to `spare_bytes` of larger ones stay in memory.
  enum class Write : uint8_t { kNow, kWhenListed };

  SegmentFolder(std::filesystem::path path, Store& store, size_t spare_bytes = 0,
                std::string url = {});

  SegmentId NewId() { return static_cast<SegmentId>(store_.NewId()); }
  std::shared_ptr<StoredSegment> Add(SegmentId id, std::string bytes, Write when) const;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path PathOf(SegmentId id) const;
  const std::string& url() const { return url_; }
  std::string UrlOf(SegmentId id) const;
  // Makes the names of its files durable.
  void Sync();
  // Clears up after a crash. Requires that nothing is being added.
  void RemoveAllBut(const std::set<SegmentId>& kept) const;

 private:
  friend class Manifest;

  // Throws kDamaged.
  std::shared_ptr<const Segment> OpenListed(SegmentId id) const;
  // Returns nullptr if too little spare memory is left.
  std::shared_ptr<const Segment> KeepInSpareMemory(std::string bytes) const;

  const std::filesystem::path path_;
  const std::string url_;
  Store& store_;
  // Segments give their share back, and may outlive this object.
  const std::shared_ptr<std::atomic<int64_t>> spare_bytes_;
  std::atomic<bool> name_synced_ = false;

  // The new segments of commits that failed. A crash may yet let such a commit take effect, so
  // their files stay until a later one succeeds.
  std::mutex doubtful_mutex_;
  std::vector<std::shared_ptr<StoredSegment>> doubtful_;
};

}  // namespace colonnade
