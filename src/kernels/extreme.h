#pragma once

#include <memory>

#include "kernels/accumulator.h"

namespace colonnade {

// For min or max.
std::unique_ptr<Accumulator> MakeExtremeAccumulator(const Aggregate& aggregate);

// Whether it takes a run of codes for so many groups without visiting each row.
bool SiftsExtremes(const Type& type, size_t groups);

}  // namespace colonnade
