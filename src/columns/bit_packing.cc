#include "columns/bit_packing.h"

#include <algorithm>
#include <vector>

#include "base/vectorise.h"

namespace colonnade {

constexpr size_t kLanes = PackedInts::kLanes;

void AppendPacked(std::string& out, std::span<const uint32_t> values, unsigned width) {
  if (width == 0) return;
  const size_t bytes = PackedInts::ByteSize(values.size(), width);
  // One spare row lets every field spill into the next without a test.
  std::vector<uint32_t> words(bytes / sizeof(uint32_t) + kLanes);
  Vectorised([values, width, packed = words.data()] {
    for (size_t first = 0; first < values.size(); first += kLanes) {
      const size_t bit = first / kLanes * width;
      const unsigned shift = bit % 32;
      uint32_t* __restrict to = packed + bit / 32 * kLanes;
      const uint32_t* __restrict from = values.data() + first;
      const size_t count = std::min(kLanes, values.size() - first);
      for (size_t lane = 0; lane < count; ++lane) {
        to[lane] |= from[lane] << shift;
        to[lane + kLanes] |= from[lane] >> 1 >> (31 - shift);
      }
    }
  });
  out.append(reinterpret_cast<const char*>(words.data()), bytes);
}

void PackedInts::Unpack(size_t pack, uint32_t base, uint32_t* out) const {
  Vectorised([=, words = words_ + pack * kLanes * width_, width = width_, mask = mask()] {
    if (width == 0) {
      std::fill_n(out, kBatchRows, base);
      return;
    }
    for (size_t field = 0; field < 32; ++field) {
      const unsigned shift = field * width % 32;
      const uint32_t* __restrict from = words + field * width / 32 * kLanes;
      uint32_t* __restrict to = out + field * kLanes;
      // Each column is read in short bursts, which the hardware does not fetch ahead for.
      for (size_t line = 0; shift < width && line < kLanes; line += 16) {
        __builtin_prefetch(from + kLanes * width + line, 0, 2);
      }
      if (shift + width <= 32) {
#pragma GCC unroll 8
        for (size_t i = 0; i < kLanes; ++i) to[i] = ((from[i] >> shift) & mask) + base;
      } else {
#pragma GCC unroll 8
        for (size_t i = 0; i < kLanes; ++i) {
          to[i] = ((from[i] >> shift | from[i + kLanes] << (32 - shift)) & mask) + base;
        }
      }
    }
  });
}

}  // namespace colonnade
