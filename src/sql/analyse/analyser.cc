#include "sql/analyse/analyser.h"

#include <set>
#include <utility>

#include "expr/functions.h"
#include "sql/analyse/binder.h"
#include "sql/parse/statement_error.h"

namespace colonnade {
namespace analysis {
namespace {

// In levels of an expression. A query takes several times their stack.
constexpr size_t kMaxDepth = 4000;
constexpr size_t kLevelsOfQuery = 8;

SetStep::Kind KindOf(const ast::Compound::Operation& operation) {
  using Kind = ast::Compound::Operation::Kind;
  if (operation.kind == Kind::kUnion) return SetStep::Kind::kUnion;
  return operation.kind == Kind::kIntersect ? SetStep::Kind::kIntersect : SetStep::Kind::kExcept;
}

std::vector<Type> TypesOf(const Plan& plan) {
  std::vector<Type> types;
  types.reserve(plan.columns.size());
  for (const PlanColumn& column : plan.columns) types.push_back(column.type);
  return types;
}

std::vector<Type> CommonTypes(const Plan& left, const Plan& right,
                              const std::vector<std::string>& names, size_t offset) {
  if (names.size() != right.columns.size()) {
    FailAt(offset, ErrorCode::kInvalid, "The queries on either side of this have {} and {} columns",
           names.size(), right.columns.size());
  }
  std::vector<Type> types = TypesOf(left);
  for (size_t i = 0; i < types.size(); ++i) {
    const std::optional<Type> common = CommonType(types[i], right.columns[i].type);
    if (!common) {
      FailAt(offset, ErrorCode::kInvalid,
             "Column '{}' is {} before this and {} after it. Cast one of them", names[i],
             types[i].ToString(), right.columns[i].type.ToString());
    }
    types[i] = *common;
  }
  return types;
}

// Applies `step` to inputs of the same types, as a balanced tree.
PlanPtr Combine(SetStep step, std::span<const PlanPtr> inputs,
                const std::vector<std::string>& names, PlanBuilder& builder) {
  if (inputs.size() == 1) return inputs.front();
  Plan plan{step,
            {Combine(step, inputs.first(inputs.size() / 2), names, builder),
             Combine(step, inputs.subspan(inputs.size() / 2), names, builder)}};
  for (size_t i = 0; i < names.size(); ++i) {
    plan.columns.push_back(builder.NewColumn(inputs.front()->columns[i].type, names[i]));
  }
  return builder.Add(std::move(plan));
}

Relation AnalyseCompound(const ast::Compound& compound, const Surroundings& around,
                         std::span<const Type> value_types) {
  PlanBuilder& builder = around.state.builder;
  Relation result = AnalyseRelation(
      *compound.first, around, compound.operations.empty() ? value_types : std::span<const Type>());
  // Programs write very long unions, so a run of the same one is gathered, and kept shallow.
  std::vector<PlanPtr> run = {result.plan};
  SetStep step;
  for (const ast::Compound::Operation& operation : compound.operations) {
    const PlanPtr right = AnalyseRelation(*operation.right, around).plan;
    const std::vector<Type> types =
        CommonTypes(*run.front(), *right, result.names, operation.offset);
    const SetStep next{KindOf(operation), operation.all};
    if (next.kind != SetStep::Kind::kUnion || step.kind != next.kind || step.all != next.all ||
        types != TypesOf(*run.front())) {
      run = {builder.Coerce(Combine(step, run, result.names, builder), types)};
      step = next;
    }
    run.push_back(builder.Coerce(right, types));
  }
  result.plan = Combine(step, run, result.names, builder);
  if (!compound.operations.empty()) result.qualifiers.clear();
  return result;
}

Relation AnalyseBody(const ast::Query& query, const Surroundings& around,
                     std::span<const Type> value_types) {
  if (const auto* select = std::get_if<ast::Select>(&query.body)) {
    Input input = select->from ? AnalyseFrom(*select->from, around)
                               : Input{around.state.builder.Values({.rows = 1})};
    return AnalyseSelect(*select, query, std::move(input), around);
  }
  const bool ordered = !query.order_by.empty() || !query.distribute_by.empty();
  if (ordered) value_types = {};
  const auto* values = std::get_if<ast::Values>(&query.body);
  Relation result = values != nullptr
                        ? AnalyseValues(*values, around, value_types)
                        : AnalyseCompound(std::get<ast::Compound>(query.body), around, value_types);
  if (!ordered) return result;
  return SelectAll(AsInput(std::move(result), ""), /*distinct=*/false, query, around);
}

void RefuseRepeatedNames(std::span<const ast::NamedQuery> with) {
  std::set<std::string_view> seen;
  for (const ast::NamedQuery& named : with) {
    if (!seen.insert(named.name.text).second) {
      FailAt(named.name.offset, ErrorCode::kInvalid, "WITH defines '{}' twice", named.name.text);
    }
  }
}

}  // namespace

Descent::Descent(State& state, size_t offset, size_t levels) : state_(state), levels_(levels) {
  if (state.depth + levels > kMaxDepth) {
    FailAt(offset, ErrorCode::kLimit,
           "Queries may be nested at most {} deep, counting WITH queries",
           kMaxDepth / kLevelsOfQuery);
  }
  state.depth += levels;
}

Relation AnalyseRelation(const ast::Query& query, const Surroundings& around,
                         std::span<const Type> value_types) {
  const Descent descent(around.state, query.offset, kLevelsOfQuery);
  RefuseRepeatedNames(query.with);
  const Surroundings with{around.state, around.outer, query.with, &around};
  Relation result = AnalyseBody(query, query.with.empty() ? around : with, value_types);
  if (query.limit) {
    result.plan =
        around.state.builder.Limit(result.plan, {query.limit->count, query.limit->offset});
  }
  return result;
}

}  // namespace analysis

AnalysedQuery AnalyseQuery(const ast::Query& query, const AnalysisContext& context,
                           std::span<const Type> value_types) {
  analysis::State state{context};
  analysis::Relation relation = analysis::AnalyseRelation(query, {state}, value_types);
  std::vector<Field> columns;
  columns.reserve(relation.names.size());
  for (size_t i = 0; i < relation.names.size(); ++i) {
    columns.push_back({std::move(relation.names[i]), relation.plan->columns[i].type});
  }
  return {state.builder.Finish(std::move(relation.plan)), std::move(columns),
          std::move(relation.qualifiers)};
}

ExprPtr AnalyseExpression(const ast::Expr& expr, std::span<const Field> columns,
                          std::string_view clause, const AnalysisContext& context) {
  analysis::State state{context};
  const analysis::Surroundings around{state};
  analysis::Scope scope;
  for (ColumnId i = 0; i < columns.size(); ++i) {
    scope.columns.push_back({.name = columns[i].name, .value = MakeColumn(i, columns[i].type)});
  }
  ExprPtr bound = analysis::Binder(scope, around, {.name = clause}).Bind(expr);
  if (AnyNode(*bound, [](const Expr& node) { return node.kind == Expr::Kind::kSubquery; })) {
    FailAt(expr.offset, ErrorCode::kInvalid, "{} cannot hold a subquery", clause);
  }
  return bound;
}

Value EvaluateConstant(const ast::Expr& expr, const Type& type, const AnalysisContext& context) {
  const ExprPtr value = AnalyseExpression(expr, {}, "PARTITION", context);
  return At(expr.offset, [&] { return Evaluate(*MakeCast(value, type), {.rows = 1}).Get(0); });
}

}  // namespace colonnade
