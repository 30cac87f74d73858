#pragma once

// A manifest lists one table's segments and masks. It lies in the store's root space, so a change
// is one atomic write, which may carry catalog entries too. Format version 3:
//
//   key                          value
//   'h' table                    version, then the owner's header
//   'l' table segment            1 if the segment has a file and else 0, then the owner's label
//   'b' table segment            the bytes of a segment that is too small to deserve a file
//   'k' table segment            its mask, as RowMask encodes it
//   'm' table                    only with peers: a ManifestStamp
//
// Ids are 8 bytes, big-endian. Files are synced before the write that lists them. Earlier versions
// are the same. The readers of version 2 knew no segments that partitions share, and those of
// version 1 took a managed table to have no masks, and every column in every segment.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "columns/row_mask.h"
#include "manifest/segment_folder.h"
#include "store/store.h"

namespace colonnade {

using TableId = uint64_t;

struct ManifestPart {
  std::shared_ptr<StoredSegment> stored;
  std::shared_ptr<const RowMask> mask;  // May be nullptr.
  std::string label;
};

struct ManifestContents {
  std::string header;
  std::vector<ManifestPart> parts;
  uint64_t shape = 0;  // For the stamp.
};

// Tells a peer whether its copy is current. Both are 0 in a manifest that was made without peers.
struct ManifestStamp {
  int64_t id = 0;      // Greater for a later commit.
  uint64_t shape = 0;  // The owner's word for how the contents are to be read.
};

// Not thread-safe. Only one object may be in use for a table at a time.
class Manifest {
 public:
  Manifest(Store& store, SegmentFolder& folder, TableId table)
      : store_(store), folder_(folder), table_(table) {}

  // Returns the parts by segment id, or nothing if none was committed. Throws kDamaged if a segment
  // is missing or damaged.
  std::optional<ManifestContents> Load(const Snapshot* at = nullptr);
  // Of the contents last loaded or committed.
  const ManifestStamp& stamp() const { return stamp_; }
  // Nothing if there is no manifest.
  std::optional<ManifestStamp> StampAt(const Snapshot* at) const;
  // Writes what differs from the contents last loaded or committed, along with `batch`, synced.
  // Throws kConflict if a peer has committed since.
  void Commit(const ManifestContents& contents, WriteBatch batch = {});
  // Likewise for several manifests of one store, in one write. Segments may move between them.
  struct Update {
    Manifest& manifest;
    const ManifestContents& contents;
  };
  static void CommitAll(std::span<const Update> updates, WriteBatch batch);
  // Removes it and its files, whether or not it was loaded.
  void Erase();

  // Removes the manifests of all but `tables`, and the files that no manifest lists.
  static void Sweep(Store& store, SegmentFolder& folder, const std::set<TableId>& tables);

 private:
  using PartsById = std::map<SegmentId, ManifestPart>;

  // Returns whether it needs the folder synced.
  bool List(const ManifestPart& part, WriteBatch& batch) const;
  // Adds to `batch` what differs from the committed contents, and makes their files durable.
  PartsById Prepare(const ManifestContents& contents, WriteBatch& batch) const;
  ManifestStamp Restamp(uint64_t shape, WriteBatch& batch) const;
  // Commits a batch that lists these parts.
  void Write(const WriteBatch& batch, std::span<const PartsById> listed);

  Store& store_;
  SegmentFolder& folder_;
  TableId table_;
  PartsById committed_;
  std::string committed_header_;  // With its version.
  ManifestStamp stamp_;
};

// What a manifest held at a snapshot, for those who only look. These open no file.
struct ListedSegment {
  SegmentId id = 0;
  bool has_file = false;
  bool has_label = false;
};
// Throws kUnsupported for a newer format.
std::vector<ListedSegment> ListedSegments(const Store& store, TableId table, const Snapshot& at);
// Each is empty if there is none.
std::string ListedBytes(const Store& store, TableId table, SegmentId segment, const Snapshot& at);
std::string ListedMask(const Store& store, TableId table, SegmentId segment, const Snapshot& at);

// The segments of each table that has any part of a manifest.
std::map<TableId, std::vector<SegmentId>> AllManifests(const Store& store, const Snapshot* at);

// The table whose manifest has this key of the root space, if it is a manifest's key.
std::optional<TableId> ManifestOwner(std::string_view key);

}  // namespace colonnade
