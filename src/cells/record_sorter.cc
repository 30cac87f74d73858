// A record, in a buffer or a run, is: sized key, varint order, varint place, sized payload.

#include "cells/record_sorter.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <iterator>
#include <utility>

#include "base/buffer.h"
#include "base/coding.h"
#include "base/file.h"
#include "cells/row_format.h"

namespace colonnade {
namespace {

constexpr size_t kMiB = size_t{1} << 20;
// Larger buffers miss the CPU's caches more than they save in merging.
constexpr size_t kMaxBufferBytes = 32 * kMiB;
constexpr size_t kMaxFewBytes = 4 * kMiB;
constexpr size_t kRangeBytes = 16 * kMiB;
constexpr size_t kMaxRangesPerThread = 16;
constexpr size_t kWriteBytes = size_t{256} << 10;
constexpr size_t kMarkBytes = size_t{8} << 10;
constexpr size_t kMergeBatchRecords = 512;
constexpr size_t kPrefixBytes = sizeof(uint64_t);

[[gnu::flatten]] SortRecord ReadRecord(ByteReader& in) {
  return {in.Sized(), in.Varint(), in.Varint(), in.Sized()};
}

bool Precedes(const SortRecord& a, const SortRecord& b) {
  if (const int order = a.key.compare(b.key); order != 0) return order < 0;
  return std::pair(a.order, a.place) < std::pair(b.order, b.place);
}

uint64_t WordAt(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

// The eight bytes of `key` from `depth`, padded with zeros, as a number in the same order.
// Buffers and runs end in padding, so that eight bytes can always be read.
uint64_t PrefixAt(std::string_view key, size_t depth) {
  if (depth >= key.size()) return 0;
  const size_t beyond = kPrefixBytes - std::min(kPrefixBytes, key.size() - depth);
  return __builtin_bswap64(WordAt(&key[depth])) & (UINT64_MAX << (8 * beyond));
}

// The first byte from `depth` on in which the padded keys differ, or SIZE_MAX.
[[gnu::always_inline]] inline size_t FirstDifference(std::string_view a, std::string_view b,
                                                     size_t depth) {
  for (const size_t both = std::min(a.size(), b.size()); depth + kPrefixBytes <= both;
       depth += kPrefixBytes) {
    const uint64_t difference = WordAt(&a[depth]) ^ WordAt(&b[depth]);
    if (difference != 0) return depth + std::countr_zero(difference) / 8;
  }
  for (const size_t end = std::max(a.size(), b.size()); depth < end; depth += kPrefixBytes) {
    const uint64_t difference = PrefixAt(a, depth) ^ PrefixAt(b, depth);
    if (difference != 0) return depth + std::countl_zero(difference) / 8;
  }
  return SIZE_MAX;
}

// An offset-value code says where a key first differs from an earlier one, and holds four bytes
// from there. Keys that are coded against the same earlier key compare as their codes do, unless
// those are equal, so a merge seldom looks at the keys themselves.
constexpr size_t kCodeBytes = sizeof(uint32_t);
constexpr uint64_t kSameKey = 0;
constexpr uint64_t kNoKey = UINT64_MAX;

// `difference` is as FirstDifference gives it.
uint64_t CodeAt(std::string_view key, size_t difference) {
  if (difference == SIZE_MAX) return kSameKey;
  const size_t word = difference / kCodeBytes;
  return (UINT32_MAX - 1 - word) << 32 | PrefixAt(key, word * kCodeBytes) >> 32;
}

size_t DepthOf(uint64_t code) { return (UINT32_MAX - 1 - (code >> 32)) * kCodeBytes; }

uint64_t CodeAfter(std::string_view earlier, std::string_view key) {
  return CodeAt(key, FirstDifference(earlier, key, 0));
}

}  // namespace

struct RecordSorter::Run {
  ByteReader From(size_t mark) const {
    return ByteReader(file->bytes().substr(mark, file->bytes().size() - kPrefixBytes - mark));
  }
  std::string_view KeyAt(size_t mark) const { return From(mark).Sized(); }

  // Where a record starts, about every kMarkBytes.
  std::vector<size_t> marks;
  std::optional<MappedFile> file;
};

class RecordSorter::Buffer {
 public:
  // Sorting these, which hold part of the key, seldom touches the records.
  struct Slot {
    uint64_t prefix;
    uint32_t offset;
    uint32_t size;
  };

  size_t used_bytes() const { return used_ + slots_.size() * sizeof(Slot); }
  std::span<const Slot> slots() const { return slots_; }
  std::string_view BytesOf(const Slot& slot) const { return {&bytes_[slot.offset], slot.size}; }

  SortRecord RecordOf(const Slot& slot) const {
    ByteReader in(BytesOf(slot));
    return ReadRecord(in);
  }

  // `usual_bytes` is what a full buffer holds. Only one record alone may pass it.
  void Add(const SortRecord& record, size_t usual_bytes) {
    constexpr size_t kMaxOverhead = 4 * 10 + kPrefixBytes;
    const size_t needed = used_ + record.key.size() + record.payload.size() + kMaxOverhead;
    if (needed > capacity_) [[unlikely]] {
      // Most sorts are small. For the rest, untouched pages cost nothing, and growth would copy.
      capacity_ = needed < kMiB ? 2 * needed : std::max(needed, usual_bytes + kMaxOverhead);
      auto larger = colonnade::Buffer<char>::Sparse(capacity_);
      std::copy_n(bytes_.data(), used_, larger.data());
      bytes_ = std::move(larger);
    }
    char* const start = bytes_.data() + used_;
    char* out = WriteVarint(WriteVarint(WriteSized(start, record.key), record.order), record.place);
    out = WriteSized(out, record.payload);
    slots_.push_back({0, static_cast<uint32_t>(used_), static_cast<uint32_t>(out - start)});
    used_ += out - start;
  }

  void Sort() {
    spare_.resize(slots_.size());
    Sort(slots_, 0, 0);
  }

  // For a loop over `slots` that has reached `index`.
  void Prefetch(std::span<const Slot> slots, size_t index) const {
    constexpr size_t kDistance = 16;
    if (index + kDistance >= slots.size()) return;
    const std::string_view soon = BytesOf(slots[index + kDistance]);
    __builtin_prefetch(&soon.front());
    __builtin_prefetch(&soon.back());
  }

  void Clear() {
    used_ = 0;
    slots_.clear();
  }

 private:
  // A stable radix sort, from the highest byte that differs.
  void SortByPrefix(std::span<Slot> slots) {
    constexpr size_t kFewSlots = 24;
    if (slots.size() <= kFewSlots) {
      for (size_t i = 1; i < slots.size(); ++i) {
        const Slot slot = slots[i];
        size_t at = i;
        for (; at > 0 && slot.prefix < slots[at - 1].prefix; --at) slots[at] = slots[at - 1];
        slots[at] = slot;
      }
      return;
    }
    if (std::ranges::is_sorted(slots, {}, &Slot::prefix)) return;
    uint64_t differing = 0;
    for (const Slot& slot : slots) differing |= slot.prefix ^ slots.front().prefix;
    const int shift = std::max(static_cast<int>(std::bit_width(differing)) - 8, 0);
    const auto digit = [shift](const Slot& slot) { return slot.prefix >> shift & 0xFF; };
    std::array<uint32_t, 256> ends = {};
    for (const Slot& slot : slots) ++ends[digit(slot)];
    uint32_t begin = 0;
    for (uint32_t& end : ends) begin += std::exchange(end, begin);
    for (const Slot& slot : slots) spare_[ends[digit(slot)]++] = slot;
    std::copy_n(spare_.begin(), slots.size(), slots.begin());
    for (begin = 0; begin < slots.size();) {
      const uint32_t end = ends[digit(slots[begin])];
      if (end - begin > 1) SortByPrefix(slots.subspan(begin, end - begin));
      begin = end;
    }
  }

  // Sorts slots whose keys agree before `depth`, eight bytes at a time.
  void Sort(std::span<Slot> slots, size_t depth, int level) {
    constexpr int kMaxLevels = 32;
    const std::optional<size_t> start = FirstDisagreement(slots, depth);
    if (!start || level == kMaxLevels) {
      const auto record = [&](const Slot& slot) { return RecordOf(slot); };
      if (std::ranges::is_sorted(slots, Precedes, record)) return;
      std::ranges::sort(slots, Precedes, record);
      return;
    }
    for (size_t i = 0; i < slots.size(); ++i) {
      Prefetch(slots, i);
      slots[i].prefix = PrefixAt(KeyOf(slots[i]), *start);
    }
    SortByPrefix(slots);
    size_t fetched = 0;
    for (size_t begin = 0, end = 1; begin < slots.size(); begin = end++) {
      while (end < slots.size() && slots[end].prefix == slots[begin].prefix) ++end;
      if (end - begin == 1) continue;
      // The next ties are fetched while these are sorted.
      for (fetched = std::max(fetched, end); fetched < std::min(end + 32, slots.size());
           ++fetched) {
        __builtin_prefetch(&bytes_[slots[fetched].offset + *start + kPrefixBytes]);
      }
      Sort(slots.subspan(begin, end - begin), *start + kPrefixBytes, level + 1);
    }
  }

  // The first byte from `depth` on in which any two of the padded keys differ.
  std::optional<size_t> FirstDisagreement(std::span<const Slot> slots, size_t depth) const {
    const std::string_view first = KeyOf(slots.front());
    size_t agreed = SIZE_MAX;
    for (size_t i = 1; i < slots.size() && agreed > depth; ++i) {
      Prefetch(slots, i);
      agreed = std::min(agreed, FirstDifference(first, KeyOf(slots[i]), depth));
    }
    return agreed == SIZE_MAX ? std::nullopt : std::optional(agreed);
  }

  std::string_view KeyOf(const Slot& slot) const { return ByteReader(BytesOf(slot)).Sized(); }

  colonnade::Buffer<char> bytes_;
  size_t capacity_ = 0;
  size_t used_ = 0;
  std::vector<Slot> slots_;
  std::vector<Slot> spare_;
};

RecordSorter::RecordSorter(Resources& resources)
    : resources_(resources),
      // Half the share, because a buffer's slots grow by doubling, and are sorted through a copy.
      buffer_bytes_(
          std::min(resources.sort_bytes() / resources.pool.threads() / 2, kMaxBufferBytes)) {
  std::generate_n(std::back_inserter(idle_buffers_), resources.pool.threads(),
                  [] { return std::make_unique<Buffer>(); });
}

RecordSorter::~RecordSorter() = default;

std::unique_ptr<RecordSorter::Buffer> RecordSorter::Borrow() {
  std::unique_lock lock(mutex_);
  buffer_returned_.wait(lock, [&] { return !idle_buffers_.empty(); });
  std::unique_ptr<Buffer> buffer = std::move(idle_buffers_.back());
  idle_buffers_.pop_back();
  return buffer;
}

void RecordSorter::GiveBack(std::unique_ptr<Buffer> buffer) {
  const std::lock_guard lock(mutex_);
  idle_buffers_.push_back(std::move(buffer));
  buffer_returned_.notify_one();
}

void RecordSorter::Add(size_t count, const std::function<SortRecord(size_t)>& record_at) {
  std::unique_ptr<Buffer> buffer = Borrow();
  try {
    for (size_t i = 0; i < count; ++i) {
      const SortRecord record = record_at(i);
      const size_t bytes = record.key.size() + record.payload.size();
      if (buffer->used_bytes() + bytes > buffer_bytes_) Spill(*buffer);
      buffer->Add(record, buffer_bytes_);
    }
  } catch (...) {
    GiveBack(std::move(buffer));
    throw;
  }
  GiveBack(std::move(buffer));
}

void RecordSorter::Spill(Buffer& buffer) {
  const std::span<const Buffer::Slot> slots = buffer.slots();
  if (slots.empty()) return;
  buffer.Sort();

  std::unique_lock lock(mutex_);
  if (!dir_) dir_.emplace(resources_.temp_dir);
  ScratchFile file(*dir_);
  lock.unlock();

  auto run = std::make_unique<Run>();
  std::string pending;
  size_t written = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    buffer.Prefetch(slots, i);
    const size_t offset = written + pending.size();
    if (i == 0 || offset >= run->marks.back() + kMarkBytes) run->marks.push_back(offset);
    pending += buffer.BytesOf(slots[i]);
    if (pending.size() < kWriteBytes) continue;
    file.Append(pending);
    written += pending.size();
    pending.clear();
  }
  file.Append(pending.append(kPrefixBytes, '\0'));
  run->file.emplace(file.path());
  buffer.Clear();
  lock.lock();
  runs_.push_back(std::move(run));
}

std::optional<std::vector<SortRecord>> RecordSorter::TakeIfFew() const {
  size_t bytes = 0;
  for (const auto& buffer : idle_buffers_) bytes += buffer->used_bytes();
  if (!runs_.empty() || bytes > std::min(kMaxFewBytes, resources_.sort_bytes() / 16)) {
    return std::nullopt;
  }
  std::vector<SortRecord> records;
  for (const auto& buffer : idle_buffers_) {
    for (const Buffer::Slot& slot : buffer->slots()) records.push_back(buffer->RecordOf(slot));
  }
  std::ranges::sort(records, Precedes);
  return records;
}

std::vector<KeyRange> RecordSorter::Partition() {
  resources_.pool.ForEach(idle_buffers_.size(),
                          [&](size_t i, size_t /*worker*/) { Spill(*idle_buffers_[i]); });
  idle_buffers_.clear();

  std::vector<std::string_view> samples;
  for (const auto& run : runs_) {
    size_t next = 0;
    for (const size_t mark : run->marks) {
      if (mark < next) continue;
      samples.push_back(run->KeyAt(mark));
      next = mark + kWriteBytes;
    }
  }
  std::ranges::sort(samples);
  const size_t threads = resources_.pool.threads();
  const size_t count =
      threads * std::clamp<size_t>(samples.size() * kWriteBytes / kRangeBytes / threads, 1,
                                   kMaxRangesPerThread);
  std::vector<KeyRange> ranges(1);
  for (size_t i = 1; i < count && !samples.empty(); ++i) {
    const std::string cut(samples[i * samples.size() / count]);
    if (cut <= ranges.back().begin) continue;
    ranges.back().end = cut;
    ranges.push_back({cut, {}});
  }
  return ranges;
}

// The next record of a run that is being merged.
struct RecordSorter::Merger::Front {
  // Returns false at the end of the run.
  bool Advance() {
    if (rest.done()) return false;
    record = ReadRecord(rest);
    return true;
  }

  ByteReader rest;
  SortRecord record;
};

RecordSorter::Merger::Merger(const RecordSorter& sorter, KeyRange range)
    : range_(std::move(range)) {
  for (const auto& run : sorter.runs_) {
    const auto after = std::ranges::partition_point(
        run->marks, [&](size_t mark) { return run->KeyAt(mark) < range_.begin; });
    Front front = {run->From(after == run->marks.begin() ? 0 : after[-1])};
    bool more = front.Advance();
    while (more && front.record.key < range_.begin) more = front.Advance();
    if (more && IsInRange(front.record.key)) fronts_.push_back(front);
  }
  const size_t count = fronts_.size();
  losers_.resize(count);
  std::vector<Player> winners(2 * count);
  for (size_t i = 0; i < count; ++i) winners[count + i] = {CodeAfter({}, fronts_[i].record.key), i};
  for (size_t match = count; match-- > 1;) {
    winners[match] = winners[2 * match];
    losers_[match] = winners[2 * match + 1];
    Play(winners[match], losers_[match]);
  }
  winner_ = count == 0 ? Player{kNoKey, 0} : winners[1];
}

RecordSorter::Merger::~Merger() = default;

inline void RecordSorter::Merger::Play(Player& winner, Player& loser) const {
  bool swapped = loser.code < winner.code;
  if (loser.code == winner.code && winner.code != kNoKey) {
    const SortRecord& a = fronts_[winner.front].record;
    const SortRecord& b = fronts_[loser.front].record;
    const size_t depth = winner.code == kSameKey
                             ? SIZE_MAX
                             : FirstDifference(a.key, b.key, DepthOf(winner.code) + kCodeBytes);
    const uint64_t code_a = CodeAt(a.key, depth);
    const uint64_t code_b = CodeAt(b.key, depth);
    swapped = depth != SIZE_MAX ? code_b < code_a : Precedes(b, a);
    loser.code = std::max(code_a, code_b);
  } else {
    const uint64_t codes = (winner.code ^ loser.code) & -uint64_t{swapped};
    winner.code ^= codes;
    loser.code ^= codes;
  }
  // Without a branch, since who wins cannot be predicted.
  const size_t both = (winner.front ^ loser.front) & -size_t{swapped};
  winner.front ^= both;
  loser.front ^= both;
}

std::span<const SortRecord> RecordSorter::Merger::NextBatch() {
  // More runs are read at once than the CPU can follow by itself.
  constexpr size_t kPrefetchBytes = 128;
  batch_.clear();
  Player winner = winner_;
  while (batch_.size() < kMergeBatchRecords && winner.code != kNoKey) {
    Front& front = fronts_[winner.front];
    const std::string_view key = batch_.emplace_back(front.record).key;
    __builtin_prefetch(front.rest.rest().data() + kPrefetchBytes);
    const bool more = front.Advance() && IsInRange(front.record.key);
    winner.code = more ? CodeAfter(key, front.record.key) : kNoKey;
    for (size_t match = (fronts_.size() + winner.front) / 2; match > 0; match /= 2) {
      Play(winner, losers_[match]);
    }
  }
  winner_ = winner;
  return batch_;
}

}  // namespace colonnade
