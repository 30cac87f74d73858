#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "expr/expr.h"
#include "types/vector.h"

namespace colonnade {

// Steps that work a batch at a time. Columns are named by position.
std::unique_ptr<BatchSource> Filtered(std::unique_ptr<BatchSource> input, ExprPtr predicate);
std::unique_ptr<BatchSource> Projected(std::unique_ptr<BatchSource> input,
                                       std::vector<ExprPtr> exprs);
std::unique_ptr<BatchSource> Limited(std::unique_ptr<BatchSource> input, uint64_t offset,
                                     uint64_t count);

}  // namespace colonnade
