#pragma once

#include <cstddef>
#include <span>

#include "types/vector.h"

namespace colonnade {

struct SortKey {
  size_t column = 0;
  bool descending = false;
  bool nulls_first = false;
};

// The first `limit` of `rows` in the order of `keys`. Ties keep their order.
Batch SortRows(const Batch& rows, std::span<const SortKey> keys, size_t limit);

}  // namespace colonnade
