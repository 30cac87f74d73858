#include "manifest/manifest.h"

#include <utility>

#include "base/coding.h"
#include "base/file.h"

namespace colonnade {
namespace {

constexpr char kVersion = 2;
constexpr char kHeader = 'h';
constexpr char kListing = 'l';
constexpr char kBytes = 'b';
constexpr char kMask = 'k';
constexpr SpaceId kSpace = Store::kRootSpace;

std::string Key(char kind, TableId table, std::optional<SegmentId> segment = std::nullopt) {
  std::string key(1, kind);
  AppendBigEndian(key, table);
  if (segment) AppendBigEndian(key, *segment);
  return key;
}

SegmentId SegmentOf(std::string_view key) { return ByteReader(key.substr(9)).BigEndian(); }

std::unique_ptr<StoreCursor> ScanKind(const Store& store, char kind, TableId first, TableId last) {
  return store.Scan(kSpace, {Key(kind, first), Key(kind, last + 1)});
}

void Unlist(TableId table, SegmentId segment, WriteBatch& batch) {
  for (const char kind : {kListing, kBytes, kMask}) batch.Delete(kSpace, Key(kind, table, segment));
}

void RequireKnownVersion(std::string_view header) {
  if (ByteReader(header).Byte() > kVersion) {
    Fail(ErrorCode::kUnsupported, "A table's manifest has a newer format. Use a newer Colonnade.");
  }
}

std::shared_ptr<const Segment> OpenListed(const std::filesystem::path& path) {
  try {
    return Segment::Open(path);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    Fail(ErrorCode::kDamaged, "Segment {} is missing. Restore a backup, or drop the table",
         path.string());
  }
}

}  // namespace

std::optional<ManifestContents> Manifest::Load() {
  const std::optional<std::string> header = store_.Get(kSpace, Key(kHeader, table_));
  if (!header) return std::nullopt;
  RequireKnownVersion(*header);
  ManifestContents contents{.header = header->substr(1)};
  const auto listings = ScanKind(store_, kListing, table_, table_);
  while (const KeyValue* listing = listings->Next()) {
    const SegmentId id = SegmentOf(listing->key);
    const bool has_file = listing->value.starts_with('\1');
    const std::filesystem::path path = folder_.PathOf(id);
    auto segment =
        has_file ? OpenListed(path)
                 : Segment::InMemory(store_.Get(kSpace, Key(kBytes, table_, id)).value_or(""));
    ManifestPart part{
        .stored = std::make_shared<StoredSegment>(id, path, std::move(segment), has_file),
        .label = std::string(listing->value.substr(1))};
    part.stored->listed_ = true;
    if (const auto mask = store_.Get(kSpace, Key(kMask, table_, id))) {
      part.mask = std::make_shared<const RowMask>(RowMask::Decode(*mask));
    }
    committed_[id] = part;
    contents.parts.push_back(std::move(part));
  }
  return contents;
}

bool Manifest::List(const ManifestPart& part, WriteBatch& batch) const {
  StoredSegment& stored = *part.stored;
  const std::string_view bytes = stored.segment()->bytes();
  if (bytes.size() <= SegmentFolder::kMaxInlineBytes) {
    batch.Put(kSpace, Key(kBytes, table_, stored.id()), bytes);
  } else if (!stored.has_file_) {
    WriteSyncedFile(stored.path_, bytes);
    stored.has_file_ = true;
  }
  batch.Put(kSpace, Key(kListing, table_, stored.id()),
            (stored.has_file_ ? '\1' : '\0') + part.label);
  return stored.has_file_;
}

Manifest::PartsById Manifest::Prepare(const ManifestContents& contents, WriteBatch& batch) const {
  batch.Put(kSpace, Key(kHeader, table_), kVersion + contents.header);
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

void Manifest::Commit(const ManifestContents& contents, WriteBatch batch) {
  const Update update{*this, contents};
  CommitAll({&update, 1}, std::move(batch));
}

void Manifest::CommitAll(std::span<const Update> updates, WriteBatch batch) {
  const auto mark = [](const PartsById& parts, bool listed) {
    for (const auto& [id, part] : parts) part.stored->listed_ = listed;
  };
  std::vector<PartsById> next;
  for (const auto& [manifest, contents] : updates)
    next.push_back(manifest.Prepare(contents, batch));
  updates.front().manifest.Write(batch, next);
  for (const Update& update : updates) mark(update.manifest.committed_, false);
  for (size_t i = 0; i < updates.size(); ++i) {
    mark(next[i], true);
    updates[i].manifest.committed_ = std::move(next[i]);
  }
}

void Manifest::Write(const WriteBatch& batch, std::span<const PartsById> listed) {
  // Only a write that begins after a failure settles it.
  std::unique_lock lock(folder_.doubtful_mutex_);
  const auto earlier = std::exchange(folder_.doubtful_, {});
  lock.unlock();
  try {
    store_.Write(batch);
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
  std::vector<SegmentId> segments;
  const auto listings = ScanKind(store_, kListing, table_, table_);
  while (const KeyValue* listing = listings->Next()) {
    segments.push_back(SegmentOf(listing->key));
    Unlist(table_, segments.back(), batch);
  }
  Write(batch, {});
  committed_.clear();
  std::error_code left_for_the_next_open;
  for (const SegmentId id : segments) {
    std::filesystem::remove(folder_.PathOf(id), left_for_the_next_open);
  }
}

void Manifest::Sweep(Store& store, SegmentFolder& folder, const std::set<TableId>& tables) {
  constexpr TableId kLast = INT64_MAX;
  const auto headers = ScanKind(store, kHeader, 0, kLast);
  while (const KeyValue* header = headers->Next()) {
    const TableId table = ByteReader(header->key.substr(1)).BigEndian();
    if (!tables.contains(table)) Manifest(store, folder, table).Erase();
  }
  std::set<SegmentId> listed;
  const auto listings = ScanKind(store, kListing, 0, kLast);
  while (const KeyValue* listing = listings->Next()) listed.insert(SegmentOf(listing->key));
  folder.RemoveAllBut(listed);
}

std::vector<ListedSegment> ListedSegments(const Store& store, TableId table, const Snapshot& at) {
  if (const auto header = store.Get(kSpace, Key(kHeader, table), &at)) RequireKnownVersion(*header);
  std::vector<ListedSegment> segments;
  const auto listings = store.Scan(kSpace, {Key(kListing, table), Key(kListing, table + 1)}, &at);
  while (const KeyValue* listing = listings->Next()) {
    segments.push_back({SegmentOf(listing->key), listing->value.starts_with('\1')});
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
  for (const char kind : {kHeader, kListing, kBytes, kMask}) {
    if (key.starts_with(kind)) return ByteReader(key.substr(1)).BigEndian();
  }
  return std::nullopt;
}

}  // namespace colonnade
