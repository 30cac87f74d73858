#pragma once

#include <memory>

#include "kernels/accumulator.h"

namespace colonnade {

// Collects each group's distinct values, and gives them to the plain aggregate at the end.
std::unique_ptr<Accumulator> MakeDistinctAccumulator(const Aggregate& aggregate);

}  // namespace colonnade
