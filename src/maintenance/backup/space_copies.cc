#include "maintenance/backup/space_copies.h"

#include <algorithm>
#include <string>

#include "base/checksum.h"
#include "base/coding.h"

namespace colonnade::maintenance {
namespace {

// Smaller chunks would make a backup after scattered writes smaller, and the files more.
constexpr size_t kUsualChunkBytes = size_t{256} << 10;
constexpr size_t kFullChunkBytes = 4 * kUsualChunkBytes;
// What one thread stages at a time. Less than the least is written the ordinary way.
constexpr uint64_t kMinPartBytes = uint64_t{1} << 20;
constexpr uint64_t kMaxPartBytes = uint64_t{64} << 20;

bool StartsChunk(const KeyValue& entry) {
  return Checksum(entry.key) % kUsualChunkBytes < entry.key.size() + entry.value.size();
}

struct SpaceShare {
  size_t copy = 0;
  KeyRange range;
  std::vector<ChunkRef> chunks;
};

// A share has the chunks that start in its range, and so may read on past its end.
void CopyShare(StoreCursor& entries, const std::function<bool(std::string_view)>& wanted,
               SpaceShare& share, Chunks& chunks, Job& job) {
  std::string chunk;
  const auto flush = [&] {
    if (chunk.empty()) return;
    share.chunks.push_back(chunks.Add(chunk));
    job.Advance(chunk.size());
    chunk.clear();
  };
  bool started = share.range.begin.empty();
  while (const KeyValue* entry = entries.Next()) {
    if (!wanted(entry->key)) continue;
    if (const bool starts = StartsChunk(*entry); starts || !started) {
      if (!share.range.end.empty() && entry->key >= share.range.end) break;
      if (!starts) continue;
      started = true;
      flush();
    }
    AppendSized(chunk, entry->key);
    AppendSized(chunk, entry->value);
    if (chunk.size() >= kFullChunkBytes) flush();
  }
  flush();
}

struct SpacePart {
  SpaceId space = 0;
  std::vector<ChunkRef> chunks;
  uint64_t bytes = 0;
};

void Replay(const SpacePart& part, const Chunks& chunks, Job& job, WriteSink& sink) {
  for (const ChunkRef& chunk : part.chunks) {
    const std::string bytes = chunks.Read(chunk);
    for (ByteReader in(bytes); !in.done();) {
      const std::string_view key = in.Sized();
      sink.Put(part.space, key, in.Sized());
    }
    job.Advance(bytes.size());
  }
}

}  // namespace

std::vector<SpaceCopy> CopySpaces(const Store& store, const Snapshot& snapshot,
                                  std::span<const SpaceId> spaces, const EntryFilter& wanted,
                                  Chunks& chunks, Job& job) {
  std::vector<SpaceCopy> copies;
  std::vector<SpaceShare> shares;
  for (const SpaceId space : spaces) {
    for (KeyRange& range : job.Share(store, space)) {
      shares.push_back({copies.size(), std::move(range)});
    }
    copies.push_back({space});
  }
  job.pool().ForEach(shares.size(), [&](size_t i, size_t /*worker*/) {
    const SpaceId space = spaces[shares[i].copy];
    const auto entries =
        store.Scan(space, {shares[i].range.begin, {}}, &snapshot, {.one_pass = true});
    CopyShare(
        *entries, [&](std::string_view key) { return wanted(space, key); }, shares[i], chunks, job);
  });
  for (const SpaceShare& share : shares) {
    std::ranges::copy(share.chunks, std::back_inserter(copies[share.copy].chunks));
  }
  return copies;
}

void FillSpaces(Store& store, std::span<const SpaceCopy> copies, const Chunks& chunks, Job& job) {
  std::vector<SpacePart> parts;
  for (const SpaceCopy& copy : copies) {
    for (const ChunkRef& chunk : copy.chunks) {
      if (parts.empty() || parts.back().space != copy.space || parts.back().bytes > kMaxPartBytes) {
        parts.push_back({copy.space});
      }
      parts.back().chunks.push_back(chunk);
      parts.back().bytes += chunk.bytes;
    }
  }
  const std::unique_ptr<StagedCommit> staged = store.Stage();
  job.pool().ForEach(parts.size(), [&](size_t i, size_t /*worker*/) {
    if (parts[i].bytes < kMinPartBytes) return;
    staged->AddPart([&](WriteSink& sink) { Replay(parts[i], chunks, job, sink); });
  });
  staged->Commit();
  job.pool().ForEach(parts.size(), [&](size_t i, size_t /*worker*/) {
    if (parts[i].bytes >= kMinPartBytes) return;
    WriteBatch batch;
    Replay(parts[i], chunks, job, batch);
    store.Write(batch, Durability::kRelaxed);
  });
}

}  // namespace colonnade::maintenance
