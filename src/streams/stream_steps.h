#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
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
std::unique_ptr<BatchSource> Chained(std::vector<std::unique_ptr<BatchSource>> inputs);
std::unique_ptr<BatchSource> Transformed(std::unique_ptr<BatchSource> input,
                                         std::function<Batch(Batch)> transform);

// `expr` for batches that hold only the ascending `columns`, which include all that it names.
ExprPtr AmongColumns(const ExprPtr& expr, std::span<const ColumnId> columns);

}  // namespace colonnade
