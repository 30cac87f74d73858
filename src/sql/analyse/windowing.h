#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "sql/analyse/plan_builder.h"
#include "sql/parse/ast.h"

namespace colonnade::analysis {

// The window steps of one SELECT, under construction. A call that uses the result of another goes
// in a later step.
class Windowing {
 public:
  Windowing(PlanBuilder& builder, std::span<const ast::NamedWindow> named)
      : builder_(builder), named_(named) {}

  // Fills in what the window leaves to named ones.
  ast::Window Resolve(const ast::Window& written) const;

  // Returns the column that will hold the result. Equal calls share one.
  ExprPtr Compute(WindowStep::Call call);
  // Whether `expr` names such a column.
  bool IsUsedBy(const Expr& expr) const { return LevelsUnder(expr) > 0; }

  // Adds the steps, if there are any, to the plan.
  PlanPtr Finish(PlanPtr input);

 private:
  struct Level {
    WindowStep step;
    std::vector<PlanColumn> columns;
  };

  size_t LevelsUnder(const Expr& expr) const;

  PlanBuilder& builder_;
  std::span<const ast::NamedWindow> named_;
  std::vector<Level> levels_;
  std::unordered_map<ColumnId, size_t> level_of_column_;
};

// Gives `window`, whose keys are set, the frame as Hive reads it.
void SetFrame(Window& window, const ast::Window::Frame& frame);

}  // namespace colonnade::analysis
