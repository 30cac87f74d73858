#include "columns/value_index.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/checksum.h"

namespace colonnade {
namespace {

// Up to this many slots stay in the cache, where a sparser table costs nothing and saves probes.
constexpr size_t kCachedSlots = size_t{1} << 15;
// So many places of a NearIntegers take about as much memory as a value's slots.
constexpr uint64_t kPlacesPerValue = 4;
constexpr uint64_t kMaxSpread = uint64_t{1} << 30;
// Shorter strings are quicker to compare where they lie together.
constexpr size_t kLongestCopied = 64;

uint32_t Hash(uint64_t bits) {
  const UInt128 product = UInt128{bits ^ 0x243f'6a88'85a3'08d3} * 0x9e37'79b9'7f4a'7c15;
  return static_cast<uint32_t>((static_cast<uint64_t>(product) ^ (product >> 64)) >> 16);
}
uint32_t Hash(int64_t value) { return Hash(static_cast<uint64_t>(value)); }
uint32_t Hash(double value) { return Hash(std::bit_cast<uint64_t>(value)); }
uint32_t Hash(Int128 value) {
  return Hash(static_cast<uint64_t>(value) + Hash(static_cast<uint64_t>(value >> 64)));
}

template <typename Word>
uint64_t Load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Strings of up to 8 bytes and of one length have the same word only if they are equal.
uint64_t ShortWord(std::string_view text) {
  const char* bytes = text.data();
  const size_t size = text.size();
  if (size >= 4) return Load<uint32_t>(bytes) | Load<uint32_t>(bytes + size - 4) << 32;
  if (size == 0) return 0;
  return Load<uint8_t>(bytes) | Load<uint8_t>(bytes + size / 2) << 8 |
         Load<uint8_t>(bytes + size - 1) << 16;
}

uint32_t Hash(std::string_view text) {
  return text.size() <= 8 ? Hash(ShortWord(text) + text.size())
                          : static_cast<uint32_t>(Checksum(text));
}

template <typename T>
bool Same(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<uint64_t>(a) == std::bit_cast<uint64_t>(b);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return a.size() == b.size() && (a.size() <= 8 ? ShortWord(a) == ShortWord(b) : a == b);
  } else {
    return a == b;
  }
}

// Strings that have been dealt or picked lie far apart.
void PrefetchBytes(std::string_view text) {
  constexpr size_t kLineBytes = 64;
  constexpr size_t kMostBytes = 8 * kLineBytes;
  const size_t size = std::min(text.size(), kMostBytes);
  for (size_t at = 0; at < size; at += kLineBytes) __builtin_prefetch(text.data() + at);
  __builtin_prefetch(text.data() + size);
}

void Place(uint64_t slot, Buffer<uint64_t>& slots, size_t count) {
  size_t at = (slot >> 32) & (count - 1);
  while (slots[at] != 0) at = (at + 1) & (count - 1);
  slots[at] = slot;
}

}  // namespace

void ValueIndex::Intern(const Vector& values, uint32_t* ids) {
  WithPhysical(values.type().physical(), [&]<typename T>(T) { InternAs<T>(values, ids); });
}

size_t ValueIndex::bytes() const {
  const Physical physical = values_.storage().type().physical();
  // A builder may have room for twice what it holds.
  const size_t room =
      WithPhysical(physical, [this]<typename T>(T) { return 2 * size() * sizeof(T); });
  return slot_count_ * sizeof(uint64_t) + (near_ ? near_->bytes() : 0) + room + string_bytes_;
}

template <typename T>
void ValueIndex::Add(T value, const std::shared_ptr<const void>& lender) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    if (lender && value.size() > kLongestCopied) return values_.AppendBorrowed(value, lender);
    string_bytes_ += value.size();
  }
  values_.Append(value);
}

template <typename T>
void ValueIndex::InternAs(const Vector& values, uint32_t* ids) {
  constexpr size_t kLookAhead = 16;
  const T* input = values.values<T>();
  const uint8_t* nulls = values.nulls();
  const size_t count = values.size();
  // Sorted data often gives a batch of one value.
  const auto is_first = [&](const T& value) { return Same(value, input[0]); };
  if (count > 1 &&
      (values.repeats() || (nulls == nullptr && std::all_of(input + 1, input + count, is_first)))) {
    InternAs<T>(values.Slice(0, 1), ids);
    std::fill_n(ids + 1, count - 1, ids[0]);
    return;
  }
  if constexpr (std::is_same_v<T, int64_t>) {
    if (!frozen_) ChooseTable(values);
    if (near_) return near_->Intern(values, ids, values_);
  }
  // Each hash waits in the place of its id.
  for (size_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<T, std::string_view>) {
      if (i + kLookAhead < count) PrefetchBytes(input[i + kLookAhead]);
    }
    ids[i] = Hash(input[i]);
  }

  const std::shared_ptr<const void> lender = values.lender();
  uint64_t* slots = slots_.data();
  size_t mask = slot_count_ - 1;
  const T* known = values_.storage().values<T>();
  for (size_t i = 0; i < count; ++i) {
    if (mask >= kCachedSlots && i + kLookAhead < count) {
      __builtin_prefetch(slots + (ids[i + kLookAhead] & mask));
    }
    if (nulls != nullptr && nulls[i] != 0) {
      ids[i] = NullId();
      known = values_.storage().values<T>();
      continue;
    }
    const uint64_t hash = ids[i];
    size_t at = hash & mask;
    while (slots[at] != 0 && (slots[at] >> 32 != hash ||
                              !Same(known[static_cast<uint32_t>(slots[at]) - 1], input[i]))) {
      at = (at + 1) & mask;
    }
    if (slots[at] != 0) [[likely]] {
      ids[i] = static_cast<uint32_t>(slots[at]) - 1;
      continue;
    }
    ids[i] = static_cast<uint32_t>(size());
    Add(input[i], lender);
    slots[at] = hash << 32 | size();
    if (size() * (mask < kCachedSlots ? 4 : 2) > mask) Grow();
    slots = slots_.data();
    mask = slot_count_ - 1;
    known = values_.storage().values<T>();
  }
}

void ValueIndex::ChooseTable(const Vector& integers) {
  bounds_.Cover(integers);
  if (near_ && near_->Holds(bounds_)) return;
  // A table is kept while it is far sparser than one that would be started, so changes are rare.
  const uint64_t most = (kPlacesPerValue * size() + integers.size()) * (near_ ? 4 : 1);
  if (bounds_.min <= bounds_.max && bounds_.spread() < std::min(most, kMaxSpread)) {
    near_.emplace(bounds_, values());
    slots_ = Buffer<uint64_t>::Zeroed(slot_count_ = kFewestSlots);
  } else if (near_) {
    near_.reset();
    HashKnownIntegers();
  }
}

void ValueIndex::HashKnownIntegers() {
  const Vector known = values();
  slots_ = Buffer<uint64_t>::Zeroed(slot_count_ = std::bit_ceil(4 * size() + kFewestSlots));
  for (uint32_t id = 0; id < known.size(); ++id) {
    if (known.IsNull(id)) {
      null_id_ = id;
    } else {
      Place(uint64_t{Hash(known.values<int64_t>()[id])} << 32 | (id + 1), slots_, slot_count_);
    }
  }
}

uint32_t ValueIndex::NullId() {
  if (!null_id_) {
    null_id_ = static_cast<uint32_t>(size());
    values_.AppendNull();
  }
  return *null_id_;
}

void ValueIndex::Grow() {
  const std::span old(slots_.data(), slot_count_);
  const size_t count = old.size() * (old.size() < kCachedSlots ? 4 : 2);
  auto larger = Buffer<uint64_t>::Zeroed(count);
  // Gathered first without a branch, since which slots are used cannot be predicted.
  size_t used = 0;
  for (const uint64_t slot : old) {
    old[used] = slot;
    used += slot != 0 ? 1 : 0;
  }
  for (const uint64_t slot : old.first(used)) Place(slot, larger, count);
  slots_ = std::move(larger);
  slot_count_ = count;
}

}  // namespace colonnade
