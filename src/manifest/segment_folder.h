#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "columns/segment.h"
#include "store/store.h"

namespace colonnade {

// Larger for a later segment, and never reused.
using SegmentId = uint64_t;

// A segment and its file, if it has one. The file is deleted with the last reference, unless a
// manifest lists it.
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
};

// The folder of every table's segment files. Thread-safe.
class SegmentFolder {
 public:
  // Up to this size a segment lies in the store, which saves a file and two syncs.
  static constexpr size_t kMaxInlineBytes = size_t{32} << 10;

  // When a segment's file is written: at once, or if the segment is small, only when a manifest
  // lists it. The latter spares a query that makes one from waiting for the disk.
  enum class Write : uint8_t { kNow, kWhenListed };

  SegmentFolder(std::filesystem::path path, Store& store);

  SegmentId NewId() { return static_cast<SegmentId>(store_.ReserveTime(1)); }
  std::shared_ptr<StoredSegment> Add(SegmentId id, std::string bytes, Write when) const;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path PathOf(SegmentId id) const;
  // Clears up after a crash. Requires that nothing is being added.
  void RemoveAllBut(const std::set<SegmentId>& kept) const;

 private:
  const std::filesystem::path path_;
  Store& store_;
};

}  // namespace colonnade
