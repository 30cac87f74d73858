#pragma once

#include <algorithm>
#include <cstdint>
#include <forward_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "cells/row_format.h"
#include "cells/table_state.h"
#include "store/scratch_dir.h"

namespace colonnade {

bool FitsInHead(std::span<const Entry> entries);

// The sorted entries of one row in one access group, open for change. It loads only the chunks
// that are touched, and decides how the row is laid out. The caller must hold the row's lock.
class RowEntries {
 public:
  enum class Action : uint8_t { kKeep, kChanged, kErase, kStop };

  RowEntries(const TableState& table, uint32_t group, const Dictionary& dictionary);

  // Starts on a row, given its head or no bytes. `key` must last until Save.
  void Open(std::string_view key, std::string_view head);
  // For a row that is not in chunks.
  void MarkChanged() { chunks_.begin()->second.changed = true; }

  // At least the number of entries.
  uint64_t size_bound() const { return size_bound_; }

  enum class Inserted : uint8_t { kAloneInColumn, kAdded, kReplaced };
  // Adds `entry`, whose views must last until Save, in place of any that is equal in order.
  Inserted Insert(const Entry& entry);
  // What the latest kReplaced took the place of.
  const Entry& replaced() const { return replaced_; }

  // The last entry at or before `place`.
  std::optional<Entry> LastThrough(const Entry& place);

  // Calls `visit(Entry&)` for each entry from `from` on, and does as it says.
  template <typename Visit>
  void Walk(const Entry& from, const Visit& visit);

  // Keeps `bytes` until the next Open.
  std::string_view Own(std::string bytes) { return owned_.emplace_front(std::move(bytes)); }

  // Call between edits. Once they are very many, moves the entries to a temporary file, which
  // ends the life of all views that were given out.
  void BoundMemory() {
    if (++edits_ == edits_per_spill_) [[unlikely]]
      Spill();
  }

  // Writes what has changed, and returns whether anything had.
  bool Save(WriteSink& sink);
  bool chunked() const { return chunked_; }

 private:
  struct Chunk {
    std::vector<Entry> entries;
    // The chunk is known to cover the places from this one up to its bound.
    std::string covers_from;
    bool changed = false;
    std::string_view spilled;  // If not empty, a run that stands for the entries.
  };
  using Chunks = std::map<std::string, Chunk, std::less<>>;  // By bound.

  bool is_one_run() const { return !chunked_ && chunks_.size() == 1; }
  Chunks::iterator ChunkFor(const Entry& entry) {
    return is_one_run() ? chunks_.begin() : ChunkAt(PlaceOf(entry));
  }
  Chunks::iterator ChunkAt(const std::string& place);
  Chunks::iterator Unspilled(Chunks::iterator chunk);
  void Spill();
  void Halve(Chunks::iterator chunk);
  bool SaveAsHead(std::vector<Entry>& entries, WriteSink& sink);
  bool Unchunk(WriteSink& sink);
  void SaveChunk(std::string_view bound, std::span<const Entry> entries, WriteSink& sink);

  const TableState& table_;
  const AccessGroup& group_;
  const Dictionary& dictionary_;
  std::string_view key_;
  std::string head_;
  bool chunked_ = false;
  uint64_t size_bound_ = 0;
  Chunks chunks_;
  std::string chunk_prefix_;
  std::unique_ptr<StoreCursor> stored_chunks_;
  std::forward_list<std::string> owned_;
  std::string buffer_;
  size_t last_place_ = 0;  // Columns mostly come in runs, so the next entry belongs after it.
  Entry replaced_;
  const size_t edits_per_spill_;
  size_t edits_ = 0;
  std::vector<std::unique_ptr<MappedFile>> spills_;
};

template <typename Visit>
void RowEntries::Walk(const Entry& from, const Visit& visit) {
  for (auto chunk = ChunkFor(from);; chunk = ChunkAt(chunk->first + '\0')) {
    std::vector<Entry>& entries = chunk->second.entries;
    auto next = std::ranges::lower_bound(entries, from, EntryOrder());
    auto kept = next;
    for (; next != entries.end(); ++next) {
      const Action action = visit(*next);
      if (action == Action::kStop) break;
      chunk->second.changed |= action != Action::kKeep;
      if (action != Action::kErase) *kept++ = *next;
    }
    const bool done = next != entries.end() || chunk->first == kLastBound;
    size_bound_ -= next - kept;
    entries.erase(kept, next);
    if (done) return;
  }
}

}  // namespace colonnade
