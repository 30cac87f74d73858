#pragma once

// HQL counts nanoseconds, and a table made the HBase way counts milliseconds.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "cells/schema.h"
#include "types/type.h"

namespace colonnade::hql {

// Rounds down. kNow stays.
inline int64_t ToTicks(int64_t nanos, TimeUnit unit) {
  if (unit == TimeUnit::kNanoseconds || nanos == kNow) return nanos;
  return nanos / NanosPer(unit) - (nanos % NanosPer(unit) < 0 ? 1 : 0);
}

// Times beyond 64 bits become the first or last that can be written back.
inline int64_t ToNanos(int64_t ticks, TimeUnit unit) {
  return static_cast<int64_t>(std::clamp<Int128>(Int128{ticks} * NanosPer(unit),
                                                 std::numeric_limits<int64_t>::min(), kNow - 1));
}

}  // namespace colonnade::hql
