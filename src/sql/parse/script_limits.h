#pragma once

// What bounds the memory that a script of any language takes before it is parsed.

#include <cstddef>

#include "base/error.h"

namespace colonnade {

inline constexpr size_t kMaxStatementBytes = size_t{256} << 20;

inline void CheckStatementBytes(size_t bytes) {
  if (bytes > kMaxStatementBytes) {
    Fail(ErrorCode::kLimit, "A statement may have at most {} MiB. Use LOAD DATA for more rows",
         kMaxStatementBytes >> 20);
  }
}

// For statements that have been split off and wait to be run.
inline void CheckWaitingStatements(size_t count) {
  constexpr size_t kMaxWaiting = 500'000;
  if (count > kMaxWaiting) {
    Fail(ErrorCode::kLimit, "One line or one request may hold at most {} statements", kMaxWaiting);
  }
}

}  // namespace colonnade
