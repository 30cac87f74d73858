#include "load/separators.h"

#include <hwy/highway.h>

namespace colonnade {

Separators::Separators(const Chunk& chunk, char delimiter, char special)
    : bytes_(chunk.bytes.get()), words_(chunk.size / 64 + 1) {
  static_assert(Chunk::kPaddingBytes >= 64);
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::Full128<uint8_t> lanes;
  const auto newlines = hn::Set(lanes, '\n');
  const auto delimiters = hn::Set(lanes, static_cast<uint8_t>(delimiter));
  const auto specials = hn::Set(lanes, static_cast<uint8_t>(special));
  const auto* next = reinterpret_cast<const uint8_t*>(bytes_);
  for (uint64_t& word : words_) {
    uint64_t bits = 0;
#pragma GCC unroll 4
    for (unsigned shift = 0; shift < 64; shift += 16, next += 16) {
      const auto bytes = hn::LoadU(lanes, next);
      const auto found = hn::Or(hn::Or(hn::Eq(bytes, newlines), hn::Eq(bytes, delimiters)),
                                hn::Eq(bytes, specials));
      bits |= hn::BitsFromMask(lanes, found) << shift;
    }
    word = bits;
  }
}

}  // namespace colonnade
