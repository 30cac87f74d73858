#include "scan/selection.h"

#include <algorithm>
#include <bit>

#include "base/instruction_sets.h"
#include "base/vectorise.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan/selection.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colonnade::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Such a mask moves to and from memory as it lies, with no shift.
template <typename Tag>
constexpr bool kWholeBytes = hn::MaxLanes(Tag()) % 8 == 0;

// The mask of the rows from `row` on.
template <typename Tag>
HWY_INLINE auto MaskAt(Tag tag, const uint64_t* words, size_t row) {
  const uint64_t shifted = words[row / 64] >> (row % 64);
  return hn::LoadMaskBits(tag, kWholeBytes<Tag> ? reinterpret_cast<const uint8_t*>(words) + row / 8
                                                : reinterpret_cast<const uint8_t*>(&shifted));
}

// Sets each word from the masks that `test` gives for the rows from a position on.
template <typename Tag, typename Test>
HWY_INLINE void FillWords(Tag tag, uint64_t* words, const Test& test) {
  for (size_t word = 0; word < Selection::kWords; ++word) {
    uint64_t bits = 0;
    HWY_UNROLL(16)
    for (size_t i = 0; i < 64; i += hn::MaxLanes(tag)) {
      if constexpr (kWholeBytes<Tag>) {
        hn::StoreMaskBits(tag, test(word * 64 + i),
                          reinterpret_cast<uint8_t*>(words + word) + i / 8);
      } else {
        bits |= hn::BitsFromMask(tag, test(word * 64 + i)) << i;
      }
    }
    if constexpr (!kWholeBytes<Tag>) words[word] = bits;
  }
}

template <size_t kCount>
HWY_INLINE void MarkWithinAny(const uint32_t* codes, const CodeRange* ranges, uint64_t* words) {
  // Moving a range's first to the least signed number lets one signed comparison test both bounds.
  const hn::CappedTag<int32_t, 16> tag;
  constexpr uint32_t kSign = uint32_t{1} << 31;
  std::array<int32_t, kCount> shifts;
  std::array<int32_t, kCount> ends;
  for (size_t i = 0; i < kCount; ++i) {
    shifts[i] = static_cast<int32_t>(kSign - ranges[i].first);
    ends[i] = static_cast<int32_t>(kSign + (ranges[i].last - ranges[i].first) + 1);
  }
  FillWords(tag, words, [&](size_t row) HWY_ATTR {
    const auto loaded = hn::LoadU(tag, reinterpret_cast<const int32_t*>(codes) + row);
    auto within = hn::MaskFalse(tag);
    HWY_UNROLL(8)
    for (size_t i = 0; i < kCount; ++i) {
      within =
          hn::Or(within, hn::Lt(hn::Add(loaded, hn::Set(tag, shifts[i])), hn::Set(tag, ends[i])));
    }
    return within;
  });
}

void MarkWithin(const uint32_t* codes, std::span<const CodeRange> ranges, uint64_t* words) {
  static_assert(Selection::kMaxRanges == 5);
  if (ranges.size() == 1) MarkWithinAny<1>(codes, ranges.data(), words);
  if (ranges.size() == 2) MarkWithinAny<2>(codes, ranges.data(), words);
  if (ranges.size() == 3) MarkWithinAny<3>(codes, ranges.data(), words);
  if (ranges.size() == 4) MarkWithinAny<4>(codes, ranges.data(), words);
  if (ranges.size() == 5) MarkWithinAny<5>(codes, ranges.data(), words);
}

// Wider vectors look up more entries at once, so they can afford more steps too.
size_t RegisterTableCapacity() {
  const size_t lanes = hn::MaxLanes(hn::CappedTag<uint32_t, 16>());
  return lanes * lanes / 2;
}

// Calls `use(look_up)`, where `look_up` maps a vector of places below `size` to their entries.
template <size_t kPairs = 1, typename Use>
HWY_INLINE void WithLookUp(const RegisterTable& table, size_t size, const Use& use) {
  const hn::CappedTag<uint32_t, 16> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  if constexpr (kPairs < kLanes / 4) {
    if (size > kPairs * 2 * kLanes) return WithLookUp<2 * kPairs>(table, size, use);
  }
  hn::Vec<decltype(tag)> held[2 * kPairs];
  for (size_t i = 0; i < 2 * kPairs; ++i) held[i] = hn::Load(tag, &table.entries[i * kLanes]);
  use([&](auto places) HWY_ATTR {
    const auto in_pair = hn::IndicesFromVec(tag, hn::And(places, hn::Set(tag, 2 * kLanes - 1)));
    auto found = hn::TwoTablesLookupLanes(tag, held[0], held[1], in_pair);
    HWY_UNROLL(4)
    for (size_t pair = 1; pair < kPairs; ++pair) {
      found = hn::IfThenElse(
          hn::Lt(places, hn::Set(tag, pair * 2 * kLanes)), found,
          hn::TwoTablesLookupLanes(tag, held[2 * pair], held[2 * pair + 1], in_pair));
    }
    return found;
  });
}

void MarkAmong(const uint32_t* codes, const CodeBits& bits, uint64_t* words) {
  const hn::CappedTag<uint32_t, 16> tag;
  const auto first = hn::Set(tag, bits.first);
  const auto other = hn::Set(tag, bits.count);
  WithLookUp(bits.words, bits.count / 32 + 1, [&](const auto& look_up) HWY_ATTR {
    FillWords(tag, words, [&](size_t row) HWY_ATTR {
      const auto bit = hn::Min(hn::Sub(hn::LoadU(tag, codes + row), first), other);
      return hn::TestBit(hn::Ror(look_up(hn::ShiftRight<5>(bit)), bit), hn::Set(tag, 1));
    });
  });
}

void MarkBelow(const uint32_t* codes, const uint32_t* groups, const RegisterTable& limits,
               size_t group_count, uint64_t* words) {
  const hn::CappedTag<uint32_t, 16> tag;
  WithLookUp(limits, group_count, [&](const auto& look_up) HWY_ATTR {
    FillWords(tag, words, [&](size_t row) HWY_ATTR {
      return hn::Lt(hn::LoadU(tag, codes + row), look_up(hn::LoadU(tag, groups + row)));
    });
  });
}

void MarkNonZero(const uint8_t* flags, uint64_t* words) {
  const hn::CappedTag<uint8_t, 64> tag;
  FillWords(tag, words, [&](size_t row) HWY_ATTR {
    return hn::Ne(hn::LoadU(tag, flags + row), hn::Zero(tag));
  });
}

void CompressByWords(const uint32_t* values, const uint64_t* words, uint32_t* out) {
  const hn::CappedTag<uint32_t, 16> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  // Zen 4 compresses to memory very slowly. Compressing to a register waits there for its last
  // value, so several take turns.
  constexpr size_t kHeld = 8;
  for (size_t first = 0; first < kBatchRows; first += kHeld * kLanes) {
    hn::Vec<decltype(tag)> held[kHeld];
    size_t counts[kHeld];
    HWY_UNROLL(8)
    for (size_t i = 0; i < kHeld; ++i) {
      const auto selected = MaskAt(tag, words, first + i * kLanes);
      held[i] = hn::Compress(hn::LoadU(tag, values + first + i * kLanes), selected);
      counts[i] = hn::CountTrue(tag, selected);
    }
    HWY_UNROLL(8)
    for (size_t i = 0; i < kHeld; out += counts[i++]) hn::StoreU(held[i], tag, out);
  }
}

void BlendByWords(const uint32_t* values, const uint64_t* words, uint32_t filler, uint32_t* out) {
  const hn::CappedTag<uint32_t, 16> tag;
  const auto fillers = hn::Set(tag, filler);
  HWY_UNROLL(8)
  for (size_t row = 0; row < kBatchRows; row += hn::MaxLanes(tag)) {
    const auto loaded = hn::LoadU(tag, values + row);
    hn::StoreU(hn::IfThenElse(MaskAt(tag, words, row), loaded, fillers), tag, out + row);
  }
}

CodeTotals TotalByWords(const uint32_t* codes, const uint64_t* words, uint32_t counted) {
  const hn::CappedTag<uint32_t, 16> tag;
  auto sums = hn::Zero(tag);
  auto counts = hn::Zero(tag);
  for (size_t word = 0; word < Selection::kWords; ++word) {
    if (words[word] == 0) continue;
    // Each word starts afresh, which keeps the chains of additions short.
    auto own_sums = hn::Zero(tag);
    auto own_counts = hn::Zero(tag);
    HWY_UNROLL(16)
    for (size_t i = 0; i < 64; i += hn::MaxLanes(tag)) {
      const auto selected = MaskAt(tag, words, word * 64 + i);
      const auto loaded = hn::LoadU(tag, codes + word * 64 + i);
      own_sums = hn::MaskedAddOr(own_sums, selected, own_sums, loaded);
      own_counts =
          hn::MaskedAddOr(own_counts, hn::And(selected, hn::Eq(loaded, hn::Set(tag, counted))),
                          own_counts, hn::Set(tag, 1));
    }
    sums = hn::Add(sums, own_sums);
    counts = hn::Add(counts, own_counts);
  }
  return {hn::ReduceSum(tag, sums), hn::ReduceSum(tag, counts)};
}

}  // namespace colonnade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade {

HWY_EXPORT(MarkWithin);
HWY_EXPORT(RegisterTableCapacity);
HWY_EXPORT(MarkAmong);
HWY_EXPORT(MarkBelow);
HWY_EXPORT(MarkNonZero);
HWY_EXPORT(CompressByWords);
HWY_EXPORT(BlendByWords);
HWY_EXPORT(TotalByWords);

size_t RegisterTable::Capacity() { return HWY_DYNAMIC_DISPATCH(RegisterTableCapacity)(); }

std::optional<CodeBits> CodeBits::Of(std::span<const CodeRange> ranges) {
  const uint32_t first = ranges.front().first;
  CodeBits bits{.first = first, .count = ranges.back().last - first + 1};
  if (bits.count / 32 >= RegisterTable::Capacity()) return std::nullopt;
  for (const CodeRange& range : ranges) {
    for (uint32_t bit = range.first - first; bit <= range.last - first; ++bit) {
      bits.words.entries[bit / 32] |= uint32_t{1} << (bit % 32);
    }
  }
  return bits;
}

Selection Selection::Between(size_t begin, size_t end) {
  const auto bits_below = [](size_t row, size_t word) {
    const size_t count = std::clamp(row, word * 64, word * 64 + 64) - word * 64;
    return count == 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
  };
  Selection result;
  if (begin == 0 && end >= kBatchRows) {
    result.words_.fill(~uint64_t{0});
    return result;
  }
  for (size_t i = 0; i < kWords; ++i) result.words_[i] = bits_below(end, i) & ~bits_below(begin, i);
  return result;
}

Selection Selection::WhereWithin(const uint32_t* codes, std::span<const CodeRange> ranges) {
  Selection result;
  HWY_DYNAMIC_DISPATCH(MarkWithin)(codes, ranges, result.words_.data());
  return result;
}

Selection Selection::WhereAmong(const uint32_t* codes, const CodeBits& bits) {
  Selection result;
  HWY_DYNAMIC_DISPATCH(MarkAmong)(codes, bits, result.words_.data());
  return result;
}

Selection Selection::WhereBelow(const uint32_t* codes, const uint32_t* groups,
                                const RegisterTable& limits, size_t group_count) {
  Selection result;
  HWY_DYNAMIC_DISPATCH(MarkBelow)(codes, groups, limits, group_count, result.words_.data());
  return result;
}

Selection Selection::WhereNonZero(const uint8_t* flags) {
  Selection result;
  HWY_DYNAMIC_DISPATCH(MarkNonZero)(flags, result.words_.data());
  return result;
}

size_t Selection::Count() const {
  return Vectorised([words = words_.data()] {
    size_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < kWords; ++i) count += std::popcount(words[i]);
    return count;
  });
}

void Selection::Add(const Selection& other) {
  for (size_t i = 0; i < kWords; ++i) words_[i] |= other.words_[i];
}

void Selection::Intersect(const Selection& other) {
  for (size_t i = 0; i < kWords; ++i) words_[i] &= other.words_[i];
}

void Selection::Remove(const uint64_t* words) {
  for (size_t i = 0; i < kWords; ++i) words_[i] &= ~words[i];
}

void Selection::Compress(const uint32_t* values, uint32_t* out) const {
  HWY_DYNAMIC_DISPATCH(CompressByWords)(values, words_.data(), out);
}

void Selection::ReplaceOthers(const uint32_t* values, uint32_t filler, uint32_t* out) const {
  HWY_DYNAMIC_DISPATCH(BlendByWords)(values, words_.data(), filler, out);
}

CodeTotals Selection::Total(const uint32_t* codes, uint32_t counted) const {
  return HWY_DYNAMIC_DISPATCH(TotalByWords)(codes, words_.data(), counted);
}

void Selection::ListRows(CodeBuffer& out) const {
  static constexpr auto kRows = [] {
    std::array<uint32_t, kBatchRows> rows{};
    for (uint32_t i = 0; i < kBatchRows; ++i) rows[i] = i;
    return rows;
  }();
  const size_t count = Count();
  if (count > kWords / 2) {
    Compress(kRows.data(), out.data());
    return;
  }
  // The end of a loop over each word would be hard to predict, so there is one over all the rows.
  Vectorised([count, words = words_.data(), list = out.data()] {
    uint64_t unread = 0;
    for (size_t i = 0; i < kWords; ++i) unread |= uint64_t{words[i] != 0} << i;
    uint64_t read_bits = 0;
    for (size_t i = 0; i < count; ++i) {
      const int place = std::countr_zero(unread);
      const uint64_t word = words[place] & ~read_bits;
      list[i] = place * 64 + std::countr_zero(word);
      const uint64_t is_last = (word & (word - 1)) == 0 ? 1 : 0;
      read_bits = (word ^ (word - 1)) & (is_last - 1);
      unread &= unread - is_last;
    }
  });
}

}  // namespace colonnade
#endif
