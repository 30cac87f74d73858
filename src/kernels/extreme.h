#pragma once

#include <memory>

#include "kernels/accumulator.h"

namespace colonnade {

// For min or max.
std::unique_ptr<Accumulator> MakeExtremeAccumulator(const Aggregate& aggregate);

}  // namespace colonnade
