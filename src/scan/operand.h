#pragma once

#include <cstddef>
#include <cstdint>

#include "types/vector.h"

namespace colonnade {

// Values as the scan holds them: row i is values[codes[i]], or values[i] if codes is nullptr.
struct Operand {
  Vector Flatten(size_t rows) const { return codes ? values.Take({codes, rows}) : values; }

  Vector values;
  const uint32_t* codes = nullptr;
};

}  // namespace colonnade
