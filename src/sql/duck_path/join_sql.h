#pragma once

#include <span>
#include <string>

#include "sql/duck_path/expr_translator.h"
#include "sql/plan/plan.h"

namespace colonnade {

// Writes a join step so that DuckDB hashes it wherever an equality allows. `left` and `right` are
// its inputs as relations, and `above` the terms of the inner joins that it is a direct part of.
// A join that `has_few_pairs` is left as it is, since comparing them all is quicker than planning.
std::string JoinSql(const Plan& plan, const std::string& left, const std::string& right,
                    std::span<const ExprPtr> above, bool has_few_pairs, ExprTranslator& exprs);

}  // namespace colonnade
