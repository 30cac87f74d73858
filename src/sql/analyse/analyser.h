#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/analyse/name_lookup.h"
#include "sql/parse/ast.h"
#include "sql/plan/plan.h"

namespace colonnade {

struct AnalysisContext {
  NameLookup names;
  // Whether a bare integer in these clauses is the position of a selected column.
  bool group_by_position = false;
  bool order_by_position = true;
};

struct AnalysedQuery {
  Query query;
  std::vector<Field> columns;
  // For each column, the table that Hive puts before its name, or "". May be shorter.
  std::vector<std::string> qualifiers;
};

// Resolves names and makes every coercion explicit. Throws StatementError.
// If the query is VALUES with a column for each of `value_types`, each value is cast straight to
// its column's type, as INSERT needs. Otherwise a column's values take their common type.
AnalysedQuery AnalyseQuery(const ast::Query& query, const AnalysisContext& context,
                           std::span<const Type> value_types = {});

// Binds an expression over `columns`, which the result names by position. It may hold no subquery,
// aggregate or window. `clause` is for messages.
ExprPtr AnalyseExpression(const ast::Expr& expr, std::span<const Field> columns,
                          std::string_view clause, const AnalysisContext& context);

// Computes an expression that names no column, as `type`.
Value EvaluateConstant(const ast::Expr& expr, const Type& type, const AnalysisContext& context);

}  // namespace colonnade
