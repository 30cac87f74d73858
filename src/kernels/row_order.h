#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "types/vector.h"

namespace colonnade {

struct SortKey {
  size_t column = 0;
  bool descending = false;
  bool nulls_first = false;
};

// A value's merit is a number that is greater if the value comes earlier. It never orders two
// values wrongly, but may tie unequal ones.
void FindMerits(const Vector& values, const SortKey& key, uint64_t* merits);

// The first `limit` of `rows` in the order of `keys`. Ties keep their order.
Batch SortRows(const Batch& rows, std::span<const SortKey> keys, size_t limit);

}  // namespace colonnade
