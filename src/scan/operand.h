#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "types/vector.h"

namespace colonnade {

// Values as the scan holds them: row i is values[codes[i]], or values[i] if codes is nullptr.
struct Operand {
  Vector Flatten(size_t rows) const { return codes ? values.Take({codes, rows}) : values; }

  Vector values;
  const uint32_t* codes = nullptr;
  // Set if there are codes, and the values are consecutive integers from this one (perhaps as
  // doubles), of which only the last may be NULL. Arithmetic on codes can then replace a look-up.
  std::optional<int64_t> first_of_run;
};

}  // namespace colonnade
