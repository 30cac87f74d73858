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

}  // namespace colonnade
