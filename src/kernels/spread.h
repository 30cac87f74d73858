#pragma once

#include <memory>

#include "kernels/accumulator.h"

namespace colonnade {

// For covar_pop(x, x), the variance of a population of doubles.
std::unique_ptr<Accumulator> MakeVarianceAccumulator();
// For quantile_cont(x, p), of doubles. It holds every value.
std::unique_ptr<Accumulator> MakeQuantileAccumulator();

}  // namespace colonnade
