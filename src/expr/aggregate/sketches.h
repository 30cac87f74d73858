#pragma once

// Sketches of sets, as BINARY values. Clients hash the members and make the sketches
// (python/colonnade/cardinality.py), and these functions merge them. Numbers are little-endian.
//
//   HyperLogLog, sparse  "HS" 0x01, then up to 1,024 ascending 32-bit entries. An entry is the
//   first
//                        26 bits of a hash, then in 6 bits the rank of the other 38.
//   HyperLogLog, dense   "HD" 0x01, then 4,096 one-byte registers. The first 12 bits of a hash pick
//                        one, which holds the largest rank of the other 52.
//   MinHash              "MH" 0x01, the most hashes that it keeps in 32 bits, then the smallest
//                        64-bit hashes, ascending.
//
// A rank is the position, from 1, of the first bit that is set. No bytes at all are an empty set.
// All of these throw kInvalid for a value that is no sketch of their kind.

#include <cstdint>
#include <memory>
#include <string_view>

#include "expr/aggregate/collector.h"

namespace colonnade {

// Each gives NULL if it was given no sketch.
std::unique_ptr<Collector> NewHyperLogLogMerger();
std::unique_ptr<Collector> NewMinHashMerger();

// The number of distinct members. Nearly exact while sparse, then with a standard error of 1.6%.
int64_t EstimateHyperLogLog(std::string_view sketch);

}  // namespace colonnade
