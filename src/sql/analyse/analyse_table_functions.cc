#include <algorithm>
#include <utility>

#include "expr/table_functions.h"
#include "sql/analyse/binder.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

// Makes each of the scope's values a column of the plan, as a later outer join needs.
void ComputeScope(Input& input, PlanBuilder& builder) {
  std::vector<ExprPtr> values;
  std::vector<std::string> names;
  for (const Scope::Column& column : input.scope.columns) {
    values.push_back(column.value);
    names.push_back(column.name);
  }
  const auto is_column = [](const ExprPtr& value) { return value->kind == Expr::Kind::kColumn; };
  if (std::ranges::all_of(values, is_column)) return;
  input.plan = builder.Project(input.plan, std::move(values), names);
  for (size_t i = 0; i < names.size(); ++i) {
    input.scope.columns[i].value = Reference(input.plan->columns[i]);
  }
}

}  // namespace

void ApplyTableFunction(const ast::LateralView& view, std::vector<ExprPtr> args, Input& input,
                        PlanBuilder& builder) {
  const auto unnest = [&](std::vector<ExprPtr> arrays) {
    std::vector<PlanColumn> added;
    std::vector<ExprPtr> elements;
    for (const ExprPtr& array : arrays) {
      added.push_back(builder.NewColumn(array->type.fields->front().type));
      elements.push_back(Reference(added.back()));
    }
    input.plan = builder.Extend(input.plan, UnnestStep{std::move(arrays), view.outer}, added);
    return elements;
  };
  const ast::Name& function = view.call.name;
  std::vector<TableColumn> columns =
      At(function.offset, [&] { return MakeTableCall(function.text, std::move(args), unnest); });
  const std::vector<ast::Name>& aliases = view.column_aliases;
  if (!aliases.empty() && aliases.size() != columns.size()) {
    FailAt(aliases.front().offset, ErrorCode::kInvalid,
           "`{}` gives {} column{} here, but there are names for {}", function.text, columns.size(),
           columns.size() == 1 ? "" : "s", aliases.size());
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    input.scope.columns.push_back({.table = view.alias.text,
                                   .name = aliases.empty() ? columns[i].name : aliases[i].text,
                                   .value = std::move(columns[i].value)});
  }
  ComputeScope(input, builder);
}

void ApplyLateralView(const ast::LateralView& view, Input& input, const Surroundings& around) {
  Binder binder(input.scope, around, {.name = "a table function"});
  ApplyTableFunction(view, binder.BindArguments(view.call.args), input, around.state.builder);
}

}  // namespace colonnade::analysis
