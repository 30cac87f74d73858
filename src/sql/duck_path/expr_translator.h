#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "duck/query.h"
#include "expr/expr.h"

namespace colonnade {

std::string ColumnName(ColumnId id);

// Writes expressions as DuckDB's SQL, and adds to `functions` the parts that our code evaluates.
class ExprTranslator {
 public:
  // Gives the SELECT of the query's subquery with that number.
  using SubqueryText = std::function<std::string(size_t id)>;

  ExprTranslator(std::vector<DuckFunction>& functions, SubqueryText subquery_sql)
      : functions_(functions), subquery_sql_(std::move(subquery_sql)) {}

  std::string Sql(const ExprPtr& expr);
  std::vector<std::string> Sql(const std::vector<ExprPtr>& exprs);

 private:
  std::string SubquerySql(const Expr& subquery);
  std::string CallSql(const ExprPtr& call);
  void AppendTerms(std::vector<std::string>& terms, const ExprPtr& expr, std::string_view name);
  std::string CallbackSql(const ExprPtr& call);
  size_t IndexOf(DuckFunction function);

  std::vector<DuckFunction>& functions_;
  SubqueryText subquery_sql_;
};

}  // namespace colonnade
