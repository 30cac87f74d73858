#include "sql/analyse/plan_builder.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "expr/functions.h"

namespace colonnade::analysis {
namespace {

// Each use of a WITH query is planned anew, so a short statement can ask for a vast plan.
constexpr size_t kMaxSteps = 50'000;
constexpr size_t kMaxColumns = 1'000'000;
constexpr size_t kMaxHeight = 2000;

}  // namespace

PlanColumn PlanBuilder::NewColumn(Type type, std::string name) {
  if (next_id_ == kMaxColumns) {
    Fail(ErrorCode::kLimit, "The query's steps have more than {} columns in all", kMaxColumns);
  }
  return {next_id_++, std::move(type), std::move(name)};
}

PlanPtr PlanBuilder::Add(Plan plan) {
  size_t height = 1;
  for (const PlanPtr& input : plan.inputs) height = std::max(height, heights_[input.get()] + 1);
  if (++steps_ > kMaxSteps || height > kMaxHeight) {
    Fail(ErrorCode::kLimit, "A query may have at most {} steps, and at most {} in one chain",
         kMaxSteps, kMaxHeight);
  }
  PlanPtr result = std::make_shared<const Plan>(std::move(plan));
  heights_[result.get()] = height;
  return result;
}

PlanPtr PlanBuilder::Scan(ScanStep scan) {
  std::vector<PlanColumn> columns;
  columns.reserve(scan.table->columns.size());
  for (const SqlColumn& column : scan.table->columns) {
    columns.push_back(NewColumn(column.type, column.name));
  }
  return Add({.step = std::move(scan), .columns = std::move(columns)});
}

PlanPtr PlanBuilder::Values(Batch rows) {
  std::vector<PlanColumn> columns;
  columns.reserve(rows.columns.size());
  for (const Vector& column : rows.columns) {
    columns.push_back(NewColumn(column.type(), fmt::format("col{}", columns.size() + 1)));
  }
  return Add({.step = ValuesStep{std::move(rows)}, .columns = std::move(columns)});
}

PlanPtr PlanBuilder::Extend(PlanPtr input, PlanStep step, std::span<const PlanColumn> added) {
  std::vector<PlanColumn> columns = input->columns;
  columns.insert(columns.end(), added.begin(), added.end());
  return Add({std::move(step), {std::move(input)}, std::move(columns)});
}

PlanPtr PlanBuilder::Filter(PlanPtr input, ExprPtr predicate) {
  return Extend(std::move(input), FilterStep{std::move(predicate)});
}

PlanPtr PlanBuilder::Sort(PlanPtr input, std::vector<SortStep::Key> keys) {
  return Extend(std::move(input), SortStep{std::move(keys)});
}

PlanPtr PlanBuilder::Limit(PlanPtr input, LimitStep limit) {
  return Extend(std::move(input), limit);
}

PlanPtr PlanBuilder::Join(PlanPtr left, PlanPtr right, JoinStep join) {
  std::vector<PlanColumn> columns = left->columns;
  if (join.kind != JoinStep::Kind::kSemi && join.kind != JoinStep::Kind::kAnti) {
    columns.insert(columns.end(), right->columns.begin(), right->columns.end());
  }
  return Add({std::move(join), {std::move(left), std::move(right)}, std::move(columns)});
}

PlanPtr PlanBuilder::Project(PlanPtr input, std::vector<ExprPtr> exprs,
                             std::span<const std::string> names) {
  const auto is_column = [](const ExprPtr& expr, const PlanColumn& column) {
    return expr->kind == Expr::Kind::kColumn && expr->id == column.id;
  };
  if (std::ranges::equal(exprs, input->columns, is_column)) return input;
  std::vector<PlanColumn> columns;
  columns.reserve(exprs.size());
  for (size_t i = 0; i < exprs.size(); ++i) {
    columns.push_back(NewColumn(exprs[i]->type, i < names.size() ? names[i] : ""));
  }
  return Add({ProjectStep{std::move(exprs)}, {std::move(input)}, std::move(columns)});
}

PlanPtr PlanBuilder::Coerce(PlanPtr input, std::span<const Type> types) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(types.size());
  for (size_t i = 0; i < types.size(); ++i) {
    exprs.push_back(MakeCast(Reference(input->columns[i]), types[i]));
  }
  return Project(std::move(input), std::move(exprs), {});
}

ColumnId PlanBuilder::AddSubquery(PlanPtr plan) {
  subqueries_.push_back(std::move(plan));
  return static_cast<ColumnId>(subqueries_.size() - 1);
}

}  // namespace colonnade::analysis
