#pragma once

#include <memory>
#include <set>
#include <span>
#include <vector>

#include "kernels/window_functions.h"
#include "scan/row_scan.h"
#include "sql/plan/plan.h"

namespace colonnade {

// A window step as the kernels compute it.
class WindowRun {
 public:
  // Rows without partitions would be sorted on one thread, and those of several orders many times.
  static bool Suits(const WindowStep& step);

  // Only the `wanted` columns of `plan` get their true values.
  WindowRun(const Plan& plan, const std::set<ColumnId>& wanted);

  // What the streams must yield, over the columns of the step's input.
  const std::vector<ExprPtr>& carried() const { return carried_; }
  // Returns nullptr if the rows do not fit the memory.
  std::unique_ptr<BatchSource> Start(std::span<const std::unique_ptr<BatchSource>> streams,
                                     const ScanContext& context) const;

 private:
  // Returns the column of the streams that has it.
  ExprPtr Carry(const ExprPtr& expr);

  std::vector<ExprPtr> carried_;
  std::vector<SortKey> keys_;
  size_t partition_keys_ = 0;
  std::vector<FramedCall> calls_;
  std::vector<ExprPtr> results_;
};

}  // namespace colonnade
