// A record, in a buffer or a run, is: sized key, varint order, varint place, sized payload.

#include "cells/record_sorter.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

#include "base/coding.h"
#include "base/file.h"

namespace colonnade {
namespace {

constexpr size_t kMiB = size_t{1} << 20;
// Larger buffers miss the CPU's caches more than they save in merging.
constexpr size_t kMaxBufferBytes = 32 * kMiB;
constexpr size_t kMaxFewBytes = 4 * kMiB;
constexpr size_t kRangeBytes = 16 * kMiB;
constexpr size_t kMaxRangesPerThread = 16;
constexpr size_t kWriteBytes = size_t{256} << 10;
constexpr size_t kMergeBatchRecords = 512;
constexpr size_t kPrefixBytes = sizeof(uint64_t);

SortRecord ReadRecord(ByteReader& in) { return {in.Sized(), in.Varint(), in.Varint(), in.Sized()}; }

bool Precedes(const SortRecord& a, const SortRecord& b) {
  if (const int order = a.key.compare(b.key); order != 0) return order < 0;
  return std::pair(a.order, a.place) < std::pair(b.order, b.place);
}

// The eight bytes of `key` from `depth`, padded with zeros, as a number in the same order.
uint64_t PrefixAt(std::string_view key, size_t depth) {
  uint64_t prefix = 0;
  if (depth < key.size()) {
    std::memcpy(&prefix, key.data() + depth, std::min(kPrefixBytes, key.size() - depth));
  }
  return __builtin_bswap64(prefix);
}

}  // namespace

struct RecordSorter::Run {
  // Where each write to the file began. A record starts there.
  std::vector<size_t> marks;
  std::optional<MappedFile> file;

  std::string_view KeyAt(size_t mark) const {
    return ByteReader(file->bytes().substr(mark)).Sized();
  }
};

class RecordSorter::Buffer {
 public:
  // Sorting these, which hold part of the key, seldom touches the records.
  struct Slot {
    uint64_t prefix;
    uint32_t offset;
    uint32_t size;
  };

  size_t used_bytes() const { return bytes_.size() + slots_.size() * sizeof(Slot); }
  std::span<const Slot> slots() const { return slots_; }
  std::string_view BytesOf(const Slot& slot) const { return {&bytes_[slot.offset], slot.size}; }

  SortRecord RecordOf(const Slot& slot) const {
    ByteReader in(BytesOf(slot));
    return ReadRecord(in);
  }

  void Add(const SortRecord& record) {
    const size_t offset = bytes_.size();
    AppendSized(bytes_, record.key);
    AppendVarint(bytes_, record.order);
    AppendVarint(bytes_, record.place);
    AppendSized(bytes_, record.payload);
    slots_.push_back({PrefixAt(record.key, 0), static_cast<uint32_t>(offset),
                      static_cast<uint32_t>(bytes_.size() - offset)});
  }

  // Address space only: untouched pages cost nothing, and growth would copy.
  void Reserve(size_t bytes) { bytes_.reserve(bytes); }
  void Sort() { Sort(slots_, 0); }

  void Clear() {
    bytes_.clear();
    slots_.clear();
  }

 private:
  // Sorts slots whose prefixes are taken at `depth`, and whose keys agree before it.
  void Sort(std::span<Slot> slots, size_t depth) const {
    constexpr size_t kFewTies = 8;
    constexpr size_t kMaxDepth = 256;
    // Keys often share a long start.
    if (!std::ranges::is_sorted(slots, {}, &Slot::prefix))
      std::ranges::sort(slots, {}, &Slot::prefix);
    while (!slots.empty()) {
      const auto differs = [&](const Slot& slot) { return slot.prefix != slots.front().prefix; };
      const std::span<Slot> ties(slots.begin(), std::ranges::find_if(slots, differs));
      slots = slots.subspan(ties.size());
      if (ties.size() == 1) continue;
      if (ties.size() > kFewTies && depth < kMaxDepth && TakePrefixes(ties, depth + kPrefixBytes)) {
        Sort(ties, depth + kPrefixBytes);
      } else {
        std::ranges::sort(ties, Precedes, [&](const Slot& slot) { return RecordOf(slot); });
      }
    }
  }

  // Returns whether any key reaches `depth`.
  bool TakePrefixes(std::span<Slot> slots, size_t depth) const {
    bool reached = false;
    for (Slot& slot : slots) {
      const std::string_view key = ByteReader(BytesOf(slot)).Sized();
      slot.prefix = PrefixAt(key, depth);
      reached |= key.size() > depth;
    }
    return reached;
  }

  std::string bytes_;
  std::vector<Slot> slots_;
};

RecordSorter::RecordSorter(Resources& resources)
    : resources_(resources),
      // Half the share, because a buffer's slots grow by doubling.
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
    if (buffer->used_bytes() > kMiB) buffer->Reserve(buffer_bytes_);
    for (size_t i = 0; i < count; ++i) {
      const SortRecord record = record_at(i);
      const size_t bytes = record.key.size() + record.payload.size();
      if (buffer->used_bytes() + bytes > buffer_bytes_) Spill(*buffer);
      buffer->Add(record);
    }
  } catch (...) {
    GiveBack(std::move(buffer));
    throw;
  }
  GiveBack(std::move(buffer));
}

void RecordSorter::Spill(Buffer& buffer) {
  constexpr size_t kPrefetchDistance = 16;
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
    const std::string_view soon =
        buffer.BytesOf(slots[std::min(i + kPrefetchDistance, slots.size() - 1)]);
    __builtin_prefetch(&soon.front());
    __builtin_prefetch(&soon.back());
    pending += buffer.BytesOf(slots[i]);
    if (pending.size() < kWriteBytes && i + 1 < slots.size()) continue;
    file.Append(pending);
    run->marks.push_back(written);
    written += pending.size();
    pending.clear();
  }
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
    for (const size_t mark : run->marks) samples.push_back(run->KeyAt(mark));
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
    prefix = PrefixAt(record.key, 0);
    return true;
  }

  static bool IsLater(const Front* a, const Front* b) {
    return a->prefix != b->prefix ? a->prefix > b->prefix : Precedes(b->record, a->record);
  }

  ByteReader rest;
  SortRecord record;
  uint64_t prefix = 0;
};

RecordSorter::Merger::Merger(const RecordSorter& sorter, KeyRange range)
    : range_(std::move(range)) {
  for (const auto& run : sorter.runs_) {
    const auto after = std::ranges::partition_point(
        run->marks, [&](size_t mark) { return run->KeyAt(mark) < range_.begin; });
    Front front = {
        ByteReader(run->file->bytes().substr(after == run->marks.begin() ? 0 : after[-1]))};
    bool more = front.Advance();
    while (more && front.record.key < range_.begin) more = front.Advance();
    if (more) fronts_.push_back(front);
  }
  for (Front& front : fronts_) heap_.push_back(&front);
  std::ranges::make_heap(heap_, Front::IsLater);
}

RecordSorter::Merger::~Merger() = default;

std::span<const SortRecord> RecordSorter::Merger::NextBatch() {
  const auto later = [](const Front* a, const Front* b) { return Front::IsLater(a, b); };
  batch_.clear();
  while (batch_.size() < kMergeBatchRecords && !heap_.empty() &&
         (range_.end.empty() || heap_.front()->record.key < range_.end)) {
    std::ranges::pop_heap(heap_, later);
    batch_.push_back(heap_.back()->record);
    if (heap_.back()->Advance()) {
      // More runs are read at once than the CPU can follow by itself.
      __builtin_prefetch(heap_.back()->rest.rest().data());
      std::ranges::push_heap(heap_, later);
    } else {
      heap_.pop_back();
    }
  }
  return batch_;
}

}  // namespace colonnade
