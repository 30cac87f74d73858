#pragma once

#include <cstdint>
#include <vector>

#include "types/vector.h"

namespace colonnade {

// The places of the values that are not NULL, in ascending order of value.
std::vector<uint32_t> AscendingPlaces(const Vector& values);

}  // namespace colonnade
