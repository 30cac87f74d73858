#pragma once

#include <span>
#include <string>

#include "sql/duck_path/expr_translator.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Writes a join step so that DuckDB hashes it wherever an equality allows. `left` and `right` are
// its inputs as relations, and `above` the terms of the inner joins that it is a direct part of.
std::string JoinSql(const Plan& plan, const std::string& left, const std::string& right,
                    std::span<const ExprPtr> above, ExprTranslator& exprs);

}  // namespace colonnade
