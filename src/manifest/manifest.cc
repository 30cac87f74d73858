#include "manifest/manifest.h"

#include <algorithm>
#include <utility>

#include "base/coding.h"
#include "base/file.h"
#include "s3/objects.h"

namespace colonnade {
namespace {

constexpr char kVersion = 3;
constexpr char kHeader = 'h';
constexpr char kListing = 'l';
constexpr char kBytes = 'b';
constexpr char kMask = 'k';
constexpr char kStamp = 'm';
constexpr SpaceId kSpace = Store::kRootSpace;

std::string Key(char kind, TableId table, std::optional<SegmentId> segment = std::nullopt) {
  std::string key(1, kind);
  AppendBigEndian(key, table);
  if (segment) AppendBigEndian(key, *segment);
  return key;
}

SegmentId SegmentOf(std::string_view key) { return ByteReader(key.substr(9)).BigEndian(); }

std::unique_ptr<StoreCursor> ScanKind(const Store& store, char kind, TableId first, TableId last,
                                      const Snapshot* at = nullptr) {
  return store.Scan(kSpace, {Key(kind, first), Key(kind, last + 1)}, at);
}

// Calls `found` with the place of each of the ascending segments that has an entry of this kind.
void GetKind(const Store& store, char kind, TableId table, std::span<const SegmentId> segments,
             const Snapshot* at, const Store::Found& found) {
  std::vector<std::string> keys;
  for (const SegmentId id : segments) keys.push_back(Key(kind, table, id));
  store.MultiGet(kSpace, std::vector<std::string_view>(keys.begin(), keys.end()), at, found);
}

std::string EncodeStamp(const ManifestStamp& stamp) {
  std::string bytes;
  AppendRaw(bytes, stamp);
  return bytes;
}

void Unlist(TableId table, SegmentId segment, WriteBatch& batch) {
  for (const char kind : {kListing, kBytes, kMask}) batch.Delete(kSpace, Key(kind, table, segment));
}

void RequireKnownVersion(std::string_view header) {
  if (ByteReader(header).Byte() > kVersion) {
    Fail(ErrorCode::kUnsupported, "A table's manifest has a newer format. Use a newer Colonnade.");
  }
}

}  // namespace

std::optional<ManifestStamp> Manifest::StampAt(const Snapshot* at) const {
  if (const auto bytes = store_.Get(kSpace, Key(kStamp, table_), at)) {
    return ByteReader(*bytes).Raw<ManifestStamp>();
  }
  return store_.Get(kSpace, Key(kHeader, table_), at) ? std::optional(ManifestStamp())
                                                      : std::nullopt;
}

std::optional<ManifestContents> Manifest::Load(const Snapshot* at) {
  const std::optional<std::string> header = store_.Get(kSpace, Key(kHeader, table_), at);
  if (!header) return std::nullopt;
  RequireKnownVersion(*header);
  ManifestContents contents{.header = header->substr(1)};
  std::vector<SegmentId> ids;
  std::vector<SegmentId> inline_ids;  // Of those that are not open yet.
  PartsById parts;
  const auto open = [&](SegmentId id, std::shared_ptr<const Segment> segment, bool has_file) {
    parts[id].stored =
        std::make_shared<StoredSegment>(id, folder_.PathOf(id), std::move(segment), has_file);
    parts[id].stored->listed_ = true;
  };
  const auto listings = ScanKind(store_, kListing, table_, table_, at);
  while (const KeyValue* listing = listings->Next()) {
    const SegmentId id = ids.emplace_back(SegmentOf(listing->key));
    parts[id].label = listing->value.substr(1);
    if (const auto known = committed_.find(id); known != committed_.end()) {
      parts[id].stored = known->second.stored;
    } else if (listing->value.starts_with('\1')) {
      open(id, folder_.OpenListed(id), true);
    } else {
      inline_ids.push_back(id);
    }
  }
  GetKind(store_, kBytes, table_, inline_ids, at, [&](size_t i, std::string_view bytes) {
    open(inline_ids[i], Segment::InMemory(std::string(bytes)), false);
  });
  GetKind(store_, kMask, table_, ids, at, [&](size_t i, std::string_view mask) {
    parts[ids[i]].mask = std::make_shared<const RowMask>(RowMask::Decode(mask));
  });
  for (const auto& [id, part] : parts) {
    if (!part.stored) Fail(ErrorCode::kDamaged, "Segment {} is missing from the store", id);
    contents.parts.push_back(part);
  }
  if (store_.peers() != nullptr) stamp_ = StampAt(at).value();
  for (const auto& [id, part] : committed_) part.stored->listed_ = parts.contains(id);
  committed_ = std::move(parts);
  committed_header_ = *header;
  return contents;
}

bool Manifest::List(const ManifestPart& part, WriteBatch& batch) const {
  StoredSegment& stored = *part.stored;
  const std::string_view bytes = stored.segment()->bytes();
  if (bytes.size() <= SegmentFolder::kMaxInlineBytes) {
    batch.Put(kSpace, Key(kBytes, table_, stored.id()), bytes);
  } else {
    if (!stored.has_file_) WriteSyncedFile(stored.path_, bytes);
    stored.has_file_ = true;
    if (!folder_.url().empty() && !stored.listed_) {
      s3::Connection().Put(folder_.UrlOf(stored.id()), bytes);
    }
  }
  batch.Put(kSpace, Key(kListing, table_, stored.id()),
            (stored.has_file_ ? '\1' : '\0') + part.label);
  return stored.has_file_;
}

Manifest::PartsById Manifest::Prepare(const ManifestContents& contents, WriteBatch& batch) const {
  if (const std::string header = kVersion + contents.header; header != committed_header_) {
    batch.Put(kSpace, Key(kHeader, table_), header);
  }
  PartsById next;
  bool new_files = false;
  for (const ManifestPart& part : contents.parts) {
    const SegmentId id = part.stored->id();
    const auto old = committed_.find(id);
    const bool is_new = old == committed_.end();
    if (is_new || old->second.label != part.label) new_files |= List(part, batch);
    if (part.mask && (is_new || old->second.mask != part.mask)) {
      batch.Put(kSpace, Key(kMask, table_, id), part.mask->Encode());
    }
    next[id] = part;
  }
  for (const auto& [id, part] : committed_) {
    if (!next.contains(id)) Unlist(table_, id, batch);
  }
  if (new_files) folder_.Sync();
  return next;
}

ManifestStamp Manifest::Restamp(uint64_t shape, WriteBatch& batch) const {
  if (store_.peers() == nullptr) return {};
  const ManifestStamp next{std::max(store_.NewId(), stamp_.id + 1), shape};
  batch.Expect(kSpace, Key(kStamp, table_),
               stamp_.id == 0 ? std::nullopt : std::optional(EncodeStamp(stamp_)));
  batch.Put(kSpace, Key(kStamp, table_), EncodeStamp(next));
  return next;
}

void Manifest::Commit(const ManifestContents& contents, WriteBatch batch) {
  const Update update{*this, contents};
  CommitAll({&update, 1}, std::move(batch));
}

void Manifest::CommitAll(std::span<const Update> updates, WriteBatch batch) {
  const auto mark = [](const PartsById& parts, bool listed) {
    for (const auto& [id, part] : parts) part.stored->listed_ = listed;
  };
  std::vector<PartsById> next;
  std::vector<ManifestStamp> stamps;
  for (const auto& [manifest, contents] : updates) {
    next.push_back(manifest.Prepare(contents, batch));
    stamps.push_back(manifest.Restamp(contents.shape, batch));
  }
  updates.front().manifest.Write(batch, next);
  for (const Update& update : updates) mark(update.manifest.committed_, false);
  for (size_t i = 0; i < updates.size(); ++i) {
    mark(next[i], true);
    updates[i].manifest.committed_ = std::move(next[i]);
    updates[i].manifest.committed_header_ = kVersion + updates[i].contents.header;
    updates[i].manifest.stamp_ = stamps[i];
  }
}

void Manifest::Write(const WriteBatch& batch, std::span<const PartsById> listed) {
  // Only a write that begins after a failure settles it.
  std::unique_lock lock(folder_.doubtful_mutex_);
  const auto earlier = std::exchange(folder_.doubtful_, {});
  lock.unlock();
  try {
    store_.Commit(batch);
  } catch (const Error&) {
    lock.lock();
    folder_.doubtful_.insert(folder_.doubtful_.end(), earlier.begin(), earlier.end());
    for (const PartsById& parts : listed) {
      for (const auto& [id, part] : parts) {
        StoredSegment& stored = *part.stored;
        if (!stored.has_file_ || stored.listed_) continue;
        ++stored.doubts_;
        folder_.doubtful_.push_back(part.stored);
      }
    }
    throw;
  }
  for (const std::shared_ptr<StoredSegment>& stored : earlier) --stored->doubts_;
}

void Manifest::Erase() {
  WriteBatch batch;
  batch.Delete(kSpace, Key(kHeader, table_));
  batch.Delete(kSpace, Key(kStamp, table_));
  std::vector<SegmentId> segments;
  const auto listings = ScanKind(store_, kListing, table_, table_);
  while (const KeyValue* listing = listings->Next()) {
    segments.push_back(SegmentOf(listing->key));
    Unlist(table_, segments.back(), batch);
  }
  Write(batch, {});
  committed_.clear();
  committed_header_.clear();
  std::error_code left_for_the_next_open;
  for (const SegmentId id : segments) {
    std::filesystem::remove(folder_.PathOf(id), left_for_the_next_open);
  }
}

void Manifest::Sweep(Store& store, SegmentFolder& folder, const std::set<TableId>& tables) {
  std::set<SegmentId> listed;
  for (const auto& [table, segments] : AllManifests(store, nullptr)) {
    if (tables.contains(table)) {
      listed.insert(segments.begin(), segments.end());
    } else {
      Manifest(store, folder, table).Erase();
    }
  }
  folder.RemoveAllBut(listed);
}

std::map<TableId, std::vector<SegmentId>> AllManifests(const Store& store, const Snapshot* at) {
  constexpr TableId kLast = INT64_MAX;
  std::map<TableId, std::vector<SegmentId>> all;
  for (const char kind : {kHeader, kListing}) {
    const auto entries = ScanKind(store, kind, 0, kLast, at);
    while (const KeyValue* entry = entries->Next()) {
      std::vector<SegmentId>& segments = all[ManifestOwner(entry->key).value()];
      if (kind == kListing) segments.push_back(SegmentOf(entry->key));
    }
  }
  return all;
}

std::vector<ListedSegment> ListedSegments(const Store& store, TableId table, const Snapshot& at) {
  if (const auto header = store.Get(kSpace, Key(kHeader, table), &at)) RequireKnownVersion(*header);
  std::vector<ListedSegment> segments;
  const auto listings = store.Scan(kSpace, {Key(kListing, table), Key(kListing, table + 1)}, &at);
  while (const KeyValue* listing = listings->Next()) {
    segments.push_back(
        {SegmentOf(listing->key), listing->value.starts_with('\1'), listing->value.size() > 1});
  }
  return segments;
}

std::string ListedBytes(const Store& store, TableId table, SegmentId segment, const Snapshot& at) {
  return store.Get(kSpace, Key(kBytes, table, segment), &at).value_or("");
}

std::string ListedMask(const Store& store, TableId table, SegmentId segment, const Snapshot& at) {
  return store.Get(kSpace, Key(kMask, table, segment), &at).value_or("");
}

std::optional<TableId> ManifestOwner(std::string_view key) {
  for (const char kind : {kHeader, kListing, kBytes, kMask, kStamp}) {
    if (key.starts_with(kind)) return ByteReader(key.substr(1)).BigEndian();
  }
  return std::nullopt;
}

}  // namespace colonnade
