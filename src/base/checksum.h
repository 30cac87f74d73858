#pragma once

#include <xxhash.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace colonnade {

#ifdef __x86_64__
// The library is built for any x86 CPU, and so does not use AVX2.
uint64_t ChecksumWithAvx2(const char* bytes, size_t size);
#endif

// Part of stored formats: the result for given bytes never changes.
inline uint64_t Checksum(std::string_view bytes) {
#ifdef __x86_64__
  constexpr size_t kLongestUnvectorised = 240;
  if (bytes.size() > kLongestUnvectorised && __builtin_cpu_supports("avx2")) {
    return ChecksumWithAvx2(bytes.data(), bytes.size());
  }
#endif
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace colonnade
