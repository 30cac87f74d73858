#pragma once

#include <cstdint>
#include <memory>

#include "cells/read.h"

namespace colonnade {

// Applied in this order. 0 is no offset, or no limit.
struct ScanLimits {
  bool operator==(const ScanLimits&) const = default;

  uint64_t row_offset = 0;
  // In each row.
  uint64_t cells_per_family = 0;
  uint64_t cell_offset = 0;
  // A row that `cell_offset` cuts short is the first.
  uint64_t rows = 0;
  uint64_t cells = 0;
};

// Gives the cells of `source` that lie within the limits, and reads no further.
std::unique_ptr<CellCursor> Limited(std::unique_ptr<CellCursor> source, const ScanLimits& limits);

}  // namespace colonnade
