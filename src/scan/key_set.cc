#include "scan/key_set.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/checksum.h"
#include "base/vectorise.h"

namespace colonnade {
namespace {

// With 16 to 32 bits for each value, about one stranger in a hundred passes.
constexpr size_t kValuesPerWord = 4;

int64_t DigestOf(int64_t value) { return value; }
int64_t DigestOf(double /*value*/) { return 0; }
int64_t DigestOf(Int128 value) { return static_cast<int64_t>(value ^ value >> 64); }
int64_t DigestOf(std::string_view value) { return static_cast<int64_t>(Checksum(value)); }

// A Bloom filter that keeps a value's three bits in one word, so that a test is one load.
struct BloomProbe {
  BloomProbe(int64_t digest, size_t word_count) {
    const UInt128 product = UInt128{static_cast<uint64_t>(digest)} * 0x9e37'79b9'7f4a'7c15;
    const auto hash = static_cast<uint64_t>(product ^ product >> 64);
    word = hash >> 18 & (word_count - 1);
    bits = uint64_t{1} << (hash & 63) | uint64_t{1} << (hash >> 6 & 63) |
           uint64_t{1} << (hash >> 12 & 63);
  }

  size_t word;
  uint64_t bits;
};

uint64_t Above(int64_t value, int64_t min) {
  return static_cast<uint64_t>(value) - static_cast<uint64_t>(min);
}

}  // namespace

void KeySet::Digest(const Vector& values, std::vector<int64_t>& digests) {
  size_t count = digests.size();
  digests.resize(count + values.size());
  WithPhysical(values.type().physical(), [&]<typename T>(T) {
    const T* in = values.values<T>();
    int64_t* out = digests.data();
    for (size_t i = 0, rows = values.size(); i < rows; ++i) {
      out[count] = DigestOf(in[i]);
      count += values.IsNull(i) ? 0 : 1;
    }
  });
  digests.resize(count);
}

KeySet::KeySet(Physical physical, std::span<const std::vector<int64_t>> digests, size_t max_bits) {
  size_t count = 0;
  for (const std::vector<int64_t>& some : digests) {
    if (some.empty()) continue;
    const auto [least, most] = std::ranges::minmax(some);
    min_ = std::min(min_, least);
    max_ = std::max(max_, most);
    count += some.size();
  }
  exact_ = physical == Physical::kInt && count > 0 && Above(max_, min_) < max_bits;
  // An exact set ends in a bit that is never set, which stands for every value outside its range.
  word_count_ = exact_ ? (Above(max_, min_) + 1) / 64 + 1 : std::bit_ceil(count / kValuesPerWord);
  words_ = Buffer<uint64_t>::Sparse(word_count_);
  uint64_t* words = words_.data();
  size_t distinct = 0;
  const auto set = [&](size_t word, uint64_t bits) {
    distinct += (words[word] & bits) != bits ? 1 : 0;
    words[word] |= bits;
  };
  for (const std::vector<int64_t>& some : digests) {
    for (const int64_t digest : some) {
      if (exact_) {
        set(Above(digest, min_) / 64, uint64_t{1} << Above(digest, min_) % 64);
      } else {
        const BloomProbe probe(digest, word_count_);
        set(probe.word, probe.bits);
      }
    }
  }
  distinct_ = distinct;
}

void KeySet::TestDigests(const int64_t* digests, size_t count, uint8_t* flags) const {
  const uint64_t* words = words_.data();
  if (exact_) {
    Vectorised([=, min = min_, outside = Above(max_, min_) + 1] {
#pragma GCC ivdep
#pragma GCC unroll 4
      for (size_t i = 0; i < count; ++i) {
        const uint64_t bit = std::min(Above(digests[i], min), outside);
        flags[i] = words[bit / 64] >> bit % 64 & 1;
      }
    });
    return;
  }
  Vectorised([=, word_count = word_count_] {
    for (size_t i = 0; i < count; ++i) {
      const BloomProbe probe(digests[i], word_count);
      flags[i] = (words[probe.word] & probe.bits) == probe.bits ? 1 : 0;
    }
  });
}

void KeySet::Test(const Vector& values, uint8_t* flags) const {
  const size_t count = values.size();
  WithPhysical(values.type().physical(), [&]<typename T>(T) {
    if constexpr (std::is_same_v<T, int64_t>) {
      TestDigests(values.values<T>(), count, flags);
    } else {
      std::vector<int64_t> digests(count);
      std::transform(values.values<T>(), values.values<T>() + count, digests.begin(),
                     [](const T& value) { return DigestOf(value); });
      TestDigests(digests.data(), count, flags);
    }
  });
  const uint8_t* nulls = values.nulls();
  for (size_t i = 0; nulls != nullptr && i < count; ++i) flags[i] &= nulls[i] - 1;
}

bool KeySet::MayHoldBetween(int64_t low, int64_t high) const {
  // Searching more words would cost as much as testing the rows.
  constexpr size_t kMaxSearchedWords = 1024;
  low = std::max(low, min_);
  high = std::min(high, max_);
  if (low > high) return false;
  const size_t first = Above(low, min_) / 64;
  const size_t last = Above(high, min_) / 64;
  return !exact_ || last - first > kMaxSearchedWords ||
         std::any_of(&words_[first], &words_[last] + 1, [](uint64_t word) { return word != 0; });
}

}  // namespace colonnade
