// Views and macros, whose text is analysed anew at each use.

#include <algorithm>
#include <utility>

#include "expr/call.h"
#include "sql/analyse/binder.h"
#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::analysis {
namespace {

// Definitions that each use the last one twice would otherwise take for ever.
constexpr size_t kMaxExpansions = 100'000;

// Calls `work` inside `definition`. Its errors have places in another text, so they move to
// `offset`.
template <typename Work>
auto Inside(const State::Definition& definition, size_t offset, State& state, const Work& work) {
  if (std::ranges::count(state.definitions, definition.label, &State::Definition::label) > 0) {
    FailAt(offset, ErrorCode::kInvalid, "The {} is defined through itself", definition.label);
  }
  if (++state.expansions > kMaxExpansions) {
    FailAt(offset, ErrorCode::kLimit, "A query may use views and macros at most {} times",
           kMaxExpansions);
  }
  state.definitions.push_back(definition);
  try {
    auto result = work();
    state.definitions.pop_back();
    return result;
  } catch (const Error& error) {
    FailAt(offset, error.code(), "In the {}: {}", definition.label, error.what());
  }
}

// The query's column that stands for the view's column at `index`. Tables under a `*` may have
// gained or lost columns since the view was made.
const PlanColumn& SourceOf(const SqlTable& view, size_t index, const Relation& relation) {
  const std::vector<std::string>& original = view.view->query_columns;
  if (relation.names == original) return relation.plan->columns[index];
  const std::string& name = original[index];
  if (std::ranges::count(relation.names, name) != 1 || std::ranges::count(original, name) != 1) {
    Fail(ErrorCode::kInvalid, "Its query no longer gives the one column '{}'", name);
  }
  return relation.plan->columns[std::ranges::find(relation.names, name) - relation.names.begin()];
}

}  // namespace

Relation AnalyseView(const SqlTable& view, size_t offset, State& state) {
  const std::string label = fmt::format("view '{}.{}'", view.name.database, view.name.name);
  return Inside({label, &view.view->database}, offset, state, [&] {
    TokenCursor text(view.view->query);
    const Relation relation = AnalyseRelation(grammar::ParseQuery(text), {state});
    std::vector<ExprPtr> values;
    std::vector<std::string> names;
    for (const SqlColumn& column : view.columns) {
      values.push_back(MakeCast(Reference(SourceOf(view, names.size(), relation)), column.type));
      names.push_back(column.name);
    }
    return Relation{state.builder.Project(relation.plan, std::move(values), names), names};
  });
}

ExprPtr ExpandMacro(const Macro& macro, const ast::Expr& call, std::vector<ExprPtr> args,
                    State& state) {
  CheckArgumentCount(call.name, args.size(), macro.parameters.size(), macro.parameters.size());
  Scope parameters;
  for (size_t i = 0; i < args.size(); ++i) {
    const auto& [name, type] = macro.parameters[i];
    if (type.id != TypeId::kVoid) args[i] = MakeCast(args[i], type);
    parameters.columns.push_back({.name = name, .value = args[i]});
  }
  const std::string label = fmt::format("macro '{}'", call.name);
  return Inside({label, &state.context.names.current_database()}, call.offset, state, [&] {
    const Surroundings around{state};
    const Descent descent(state, call.offset, 4);
    return Binder(parameters, around, {.name = "a macro"}).Bind(macro.body);
  });
}

}  // namespace colonnade::analysis
