// Compiled for AVX2, and so includes no C++ header whose inline code other files might share.

#ifdef __x86_64__

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace colonnade {

uint64_t ChecksumWithAvx2(const char* bytes, size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace colonnade

#endif
