#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "expr/expr.h"
#include "scan/table_data.h"

namespace colonnade {

// What the segments' headers say of a column. Masked rows count too.
struct ColumnSummary {
  struct Bounds {
    int64_t min;
    int64_t max;
  };

  // Sure to hold every value. Only a column of kInt that has a value has them.
  std::optional<Bounds> bounds;
  bool may_have_nulls = false;
  size_t distinct = 1;  // A guess.
};

ColumnSummary Summarise(const TableData& table, ColumnId column);

// A guess at the most distinct rows that `exprs` can give, from the columns that they read.
double CountCombinations(const TableData& table, std::span<const ExprPtr> exprs);

}  // namespace colonnade
