#include "base/instruction_sets.h"
#include "columns/bit_packing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "columns/bit_unpacking.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace colonnade::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The unread bits of several vectors' words stay in registers, so each word is loaded once.
void UnpackLanes(const uint32_t* words, unsigned width, uint32_t mask, uint32_t base,
                 uint32_t* out) {
  constexpr size_t kLanes = PackedInts::kLanes;
  constexpr size_t kHeld = 4;
  const hn::CappedTag<uint32_t, kLanes / kHeld> tag;
  constexpr size_t kStep = hn::MaxLanes(tag);
  const auto masks = hn::Set(tag, mask);
  const auto bases = hn::Set(tag, base);
  const auto widths = hn::Set(tag, width % 32);
  for (size_t first = 0; first < kLanes; first += kHeld * kStep) {
    const uint32_t* from = words + first;
    hn::Vec<decltype(tag)> held[kHeld] = {};
    unsigned held_bits = 0;
    for (uint32_t* to = out + first; to < out + kBatchRows; to += kLanes) {
      if (held_bits >= width) {
        HWY_UNROLL(4)
        for (size_t i = 0; i < kHeld; ++i) {
          hn::StoreU(hn::Add(hn::And(held[i], masks), bases), tag, to + i * kStep);
          held[i] = hn::Shr(held[i], widths);
        }
        held_bits -= width;
        continue;
      }
      // A field of 32 bits leaves none held, and a shift by that many is undefined.
      const auto used = hn::Set(tag, (width - held_bits) % 32);
      const auto kept = hn::Set(tag, width == 32 ? 0 : UINT32_MAX);
      HWY_UNROLL(4)
      for (size_t i = 0; i < kHeld; ++i) {
        // Each column is read in short bursts, which the hardware does not fetch ahead for.
        if (i * kStep % 16 == 0) __builtin_prefetch(from + kLanes * width + i * kStep);
        const auto word = hn::LoadU(tag, from + i * kStep);
        const auto field = hn::Or(held[i], hn::Shl(word, hn::Set(tag, held_bits)));
        hn::StoreU(hn::Add(hn::And(field, masks), bases), tag, to + i * kStep);
        held[i] = hn::And(hn::Shr(word, used), kept);
      }
      from += kLanes;
      held_bits += 32 - width;
    }
  }
}

}  // namespace colonnade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace colonnade {

HWY_EXPORT(UnpackLanes);

void PackedInts::Unpack(size_t pack, uint32_t base, uint32_t* out) const {
  HWY_DYNAMIC_DISPATCH(UnpackLanes)(words_ + pack * kLanes * width_, width_, mask(), base, out);
}

}  // namespace colonnade
#endif
