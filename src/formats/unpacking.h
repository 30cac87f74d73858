#pragma once

// A small compressed file can stand for any amount of data. Reading it in pieces bounds most of
// that, and this bounds a piece.

#include <algorithm>
#include <cstddef>

#include "base/error.h"

namespace colonnade {

class UnpackingLimit {
 public:
  // A file of many columns needs buffers for each, however small the memory setting is.
  explicit UnpackingLimit(size_t memory_bytes)
      : max_bytes_(std::max(memory_bytes, size_t{256} << 20)) {}

  bool Allows(size_t bytes) const { return bytes <= max_bytes_; }

  void Check(size_t bytes) const {
    if (Allows(bytes)) return;
    Fail(ErrorCode::kLimit,
         "the rows that are read at once unpack to more than the limit of {} MiB. Raise --memory",
         max_bytes_ >> 20);
  }

 private:
  size_t max_bytes_;
};

}  // namespace colonnade
