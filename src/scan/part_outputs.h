#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "scan/part_expr.h"

namespace colonnade {

// Expressions that are prepared for a part only when a row of it needs them.
class PartOutputs {
 public:
  PartOutputs(std::span<const ExprPtr> exprs, const PartColumns& part)
      : exprs_(exprs), part_(part), prepared_(exprs.size()) {}

  const Expr& expr(size_t index) const { return *exprs_[index]; }

  PartExpr& operator[](size_t index) {
    std::optional<PartExpr>& prepared = prepared_[index];
    return prepared ? *prepared : prepared.emplace(exprs_[index], part_);
  }

  Batch ComputeAll(PartRows& rows) {
    Batch batch{.rows = rows.size()};
    for (size_t i = 0; i < exprs_.size(); ++i)
      batch.columns.push_back((*this)[i].ComputeFlat(rows));
    return batch;
  }

 private:
  std::span<const ExprPtr> exprs_;
  const PartColumns& part_;
  std::vector<std::optional<PartExpr>> prepared_;
};

}  // namespace colonnade
