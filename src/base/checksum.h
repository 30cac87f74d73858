#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace colonnade {

// Part of stored formats: the result for given bytes never changes.
inline uint64_t Checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace colonnade
