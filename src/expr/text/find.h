#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <string_view>

namespace colonnade {

// As text.find(part). That stops wherever the first byte matches, which in prose is often, so this
// tests the first and last bytes of sixteen places at once.
inline size_t FindPart(std::string_view text, std::string_view part) {
#ifdef __SSE2__
  constexpr size_t kLanes = sizeof(__m128i);
  if (part.size() > 1 && text.size() + 1 >= part.size() + kLanes) {
    const size_t last_block = text.size() + 1 - part.size() - kLanes;
    const auto equal_at = [text](size_t at, char byte) {
      return _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + at)),
                            _mm_set1_epi8(byte));
    };
    for (size_t block = 0;; block = std::min(block + kLanes, last_block)) {
      auto places = static_cast<unsigned>(_mm_movemask_epi8(_mm_and_si128(
          equal_at(block, part.front()), equal_at(block + part.size() - 1, part.back()))));
      for (; places != 0; places &= places - 1) {
        const size_t at = block + std::countr_zero(places);
        if (std::string_view(text.data() + at, part.size()) == part) return at;
      }
      if (block == last_block) return std::string_view::npos;
    }
  }
#endif
  return text.find(part);
}

}  // namespace colonnade
