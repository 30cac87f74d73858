#include "cells/row_entries.h"

#include <iterator>
#include <utility>

namespace colonnade {
namespace {

struct Size {
  void Add(const Entry& entry) {
    ++entries;
    bytes += entry.value.size() + (entry.column == kUnlisted ? entry.qualifier.size() : 0);
  }
  bool Within(const Size& limit) const { return entries <= limit.entries && bytes <= limit.bytes; }

  size_t entries = 0;
  size_t bytes = 0;
};

// These bound what one change must read and rewrite.
constexpr Size kMaxHead = {1024, 64 << 10};
constexpr Size kMaxChunk = {256, 16 << 10};
// What is split or joined gets room to grow, so that it does not change back at once.
constexpr Size kNewChunk = {kMaxChunk.entries / 2, kMaxChunk.bytes / 2};
// Markers change no result, so a head sheds them rather than slow its readers.
constexpr size_t kMaxHeadMarkers = 64;
constexpr size_t kUsualEntries = 14;

Size SizeOf(std::span<const Entry> entries) {
  Size size;
  for (const Entry& entry : entries) size.Add(entry);
  return size;
}

// Tries the place `guess` before it searches.
auto LowerBound(std::vector<Entry>& entries, const Entry& entry, size_t guess) {
  const EntryOrder less;
  const bool is_right =
      guess < entries.size() && less(entries[guess - 1], entry) && !less(entries[guess], entry);
  return is_right ? entries.begin() + static_cast<ptrdiff_t>(guess)
                  : std::ranges::lower_bound(entries, entry, less);
}

}  // namespace

bool FitsInHead(std::span<const Entry> entries) { return SizeOf(entries).Within(kMaxHead); }

RowEntries::RowEntries(const TableState& table, uint32_t group, const Dictionary& dictionary)
    : table_(table),
      group_(table.schema.groups[group]),
      dictionary_(dictionary),
      // Vectors grow by doubling, and an edit may also own its value.
      edits_per_spill_(std::max(
          kMaxChunk.entries,
          table.resources.sort_bytes() / table.resources.pool.threads() / (4 * sizeof(Entry)))) {}

void RowEntries::Open(std::string_view key, std::string_view head) {
  key_ = key;
  owned_.clear();
  // From one small row to the next, the only chunk and its memory are reused.
  if (!is_one_run()) chunks_.clear();
  stored_chunks_.reset();
  spills_.clear();
  edits_ = 0;
  chunked_ = LayoutOf(head) == Layout::kChunked;
  if (chunked_) {
    chunks_.clear();
    size_bound_ = DecodeChunkedHead(head);
    chunk_prefix_ = Escaped(key);
    stored_chunks_ = table_.store.Scan(group_.chunk_space, ChunkRange(chunk_prefix_));
    return;
  }
  if (chunks_.empty())
    chunks_.emplace(kLastBound, Chunk()).first->second.entries.reserve(kUsualEntries);
  Chunk& run = chunks_.begin()->second;
  head_ = head;
  DecodeRun(head_, dictionary_, run.entries);
  run.changed = false;
  size_bound_ = run.entries.size();
}

RowEntries::Chunks::iterator RowEntries::ChunkAt(const std::string& place) {
  auto chunk = chunks_.lower_bound(place);
  if (chunk != chunks_.end() && chunk->second.covers_from <= place) return Unspilled(chunk);

  const KeyValue* stored = stored_chunks_->Seek(chunk_prefix_ + place);
  const std::string_view bound = stored ? stored->key.substr(chunk_prefix_.size()) : kLastBound;
  // Otherwise `chunk` is the stored one, or its first piece, and covers more than was known.
  if (chunk == chunks_.end() || bound < chunk->first) {
    chunk = chunks_.emplace_hint(chunk, bound, Chunk());
    if (stored) DecodeRun(Own(std::string(stored->value)), dictionary_, chunk->second.entries);
  }
  chunk->second.covers_from = place;
  return Unspilled(chunk);
}

RowEntries::Chunks::iterator RowEntries::Unspilled(Chunks::iterator chunk) {
  Chunk& found = chunk->second;
  if (!found.spilled.empty())
    DecodeRun(std::exchange(found.spilled, {}), dictionary_, found.entries);
  return chunk;
}

void RowEntries::Spill() {
  if (is_one_run()) {
    std::vector<Entry>& entries = chunks_.begin()->second.entries;
    head_ = entries.empty() ? "" : EncodeRun(entries, buffer_);
    DecodeRun(head_, dictionary_, entries);
  } else {
    size_t loaded = 0;
    for (const auto& [bound, chunk] : chunks_) loaded += chunk.entries.size();
    // Edits that are scattered over the row would load it all again after each spill.
    if (loaded == 0 || loaded > 4 * edits_per_spill_ + 8 * kMaxHead.entries) return;
    ScratchDir dir(table_.resources.temp_dir);
    ScratchFile file(dir);
    std::vector<std::pair<Chunk*, size_t>> sizes;
    for (auto& [bound, chunk] : chunks_) {
      if (chunk.entries.empty()) continue;
      const std::string_view run = EncodeRun(chunk.entries, buffer_);
      file.Append(run);
      sizes.emplace_back(&chunk, run.size());
    }
    ByteReader runs(spills_.emplace_back(std::make_unique<MappedFile>(file.path()))->bytes());
    for (const auto& [chunk, size] : sizes) {
      chunk->spilled = runs.Bytes(size);
      chunk->entries = std::vector<Entry>();
    }
  }
  owned_.clear();
  edits_ = 0;
}

std::optional<Entry> RowEntries::LastThrough(const Entry& place) {
  std::string limit = PlaceOf(place);
  for (auto chunk = ChunkFor(place);; chunk = ChunkAt(limit)) {
    const std::vector<Entry>& entries = chunk->second.entries;
    const auto after = std::ranges::upper_bound(entries, place, EntryOrder());
    if (after != entries.begin()) return after[-1];

    // The chunk before is either loaded or stored.
    std::string bound = chunk == chunks_.begin() ? "" : std::prev(chunk)->first;
    if (chunked_) {
      const auto earlier =
          table_.store.Scan(group_.chunk_space, {chunk_prefix_ + bound, chunk_prefix_ + limit},
                            nullptr, {.direction = Direction::kReverse});
      if (const KeyValue* stored = earlier->Next())
        bound = stored->key.substr(chunk_prefix_.size());
    }
    if (bound.empty()) return std::nullopt;
    limit = std::move(bound);
  }
}

RowEntries::Inserted RowEntries::Insert(const Entry& entry) {
  const auto chunk = ChunkFor(entry);
  std::vector<Entry>& entries = chunk->second.entries;
  chunk->second.changed = true;
  bool shares_column = !is_one_run();
  if (entries.empty() || CompareColumns(entries.back(), entry) < 0) {
    entries.push_back(entry);
  } else {
    const auto place = LowerBound(entries, entry, last_place_ + 1);
    last_place_ = place - entries.begin();
    if (place != entries.end() && !EntryOrder()(entry, *place)) {
      replaced_ = std::exchange(*place, entry);
      return Inserted::kReplaced;
    }
    shares_column = shares_column ||
                    (place != entries.end() && CompareColumns(*place, entry) == 0) ||
                    (place != entries.begin() && CompareColumns(place[-1], entry) == 0);
    entries.insert(place, entry);
  }
  ++size_bound_;
  if (entries.size() > (is_one_run() ? 2 * kMaxHead.entries : kMaxChunk.entries)) Halve(chunk);
  return shares_column ? Inserted::kAdded : Inserted::kAloneInColumn;
}

// Keeps insertion cheap while one write adds very many cells.
void RowEntries::Halve(Chunks::iterator chunk) {
  Chunk& upper = chunk->second;
  const auto middle = upper.entries.begin() + std::ssize(upper.entries) / 2;
  std::string bound = PlaceOf(middle[-1]);
  Chunk lower = {
      {upper.entries.begin(), middle}, std::exchange(upper.covers_from, bound + '\0'), true};
  upper.entries.erase(upper.entries.begin(), middle);
  chunks_.emplace_hint(chunk, std::move(bound), std::move(lower));
}

bool RowEntries::Save(WriteSink& sink) {
  if (std::ranges::none_of(chunks_, [](const auto& chunk) { return chunk.second.changed; })) {
    return false;
  }
  if (is_one_run() && SaveAsHead(chunks_.begin()->second.entries, sink)) return true;
  if (chunked_ && Unchunk(sink)) return true;

  if (!chunked_) chunk_prefix_ = Escaped(key_);
  chunked_ = true;
  for (auto chunk = chunks_.begin(); chunk != chunks_.end(); ++chunk) {
    if (!chunk->second.changed) continue;
    SaveChunk(chunk->first, std::exchange(Unspilled(chunk)->second.entries, {}), sink);
  }
  std::string head = EncodeChunkedHead(size_bound_);
  if (table_.store.peers() != nullptr) AppendRaw(head, table_.store.NewId());
  sink.Put(group_.head_space, key_, head);
  return true;
}

// Returns false, having written nothing, if the entries do not fit.
bool RowEntries::SaveAsHead(std::vector<Entry>& entries, WriteSink& sink) {
  if (entries.size() > kMaxHeadMarkers &&
      std::cmp_greater(std::ranges::count_if(entries, &Entry::is_marker), kMaxHeadMarkers)) {
    std::erase_if(entries, std::mem_fn(&Entry::is_marker));
  }
  if (entries.empty()) {
    sink.Delete(group_.head_space, key_);
    return true;
  }
  if (!FitsInHead(entries)) return false;
  sink.Put(group_.head_space, key_, EncodeRun(entries, buffer_));
  return true;
}

// Moves a row that has shrunk back into its head, and returns whether it did.
bool RowEntries::Unchunk(WriteSink& sink) {
  const auto emptied = [](const auto& chunk) {
    return chunk.second.changed && chunk.second.entries.empty() && chunk.second.spilled.empty();
  };
  if (std::ranges::none_of(chunks_, emptied)) return false;
  std::vector<Entry> entries;
  Size size;
  Walk(Entry::FamilyStart(0), [&](const Entry& entry) {
    entries.push_back(entry);
    size.Add(entry);
    return size.Within(kMaxChunk) ? Action::kKeep : Action::kStop;
  });
  if (!size.Within(kMaxChunk)) return false;
  for (const auto& [bound, chunk] : chunks_) SaveChunk(bound, {}, sink);
  return SaveAsHead(entries, sink);
}

void RowEntries::SaveChunk(std::string_view bound, std::span<const Entry> entries,
                           WriteSink& sink) {
  const Size limit = SizeOf(entries).Within(kMaxChunk) ? kMaxChunk : kNewChunk;
  Size size;
  size_t first = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    size.Add(entries[i]);
    if (i == first || size.Within(limit)) continue;
    sink.Put(group_.chunk_space, chunk_prefix_ + PlaceOf(entries[i - 1]),
             EncodeRun(entries.subspan(first, i - first), buffer_));
    first = i;
    size = SizeOf(entries.subspan(i, 1));
  }
  const std::string key = chunk_prefix_ + std::string(bound);
  if (entries.empty()) {
    sink.Delete(group_.chunk_space, key);
  } else {
    sink.Put(group_.chunk_space, key, EncodeRun(entries.subspan(first), buffer_));
  }
}

}  // namespace colonnade
