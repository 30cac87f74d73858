#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sql/parse/statement.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// UPDATE, DELETE or MERGE, as one query and what to do with its rows. Expressions name the query's
// columns by position. The first is the id of the table's row, or NULL if MERGE matched none.
struct AnalysedChange {
  struct Clause {
    ast::ChangeRows::Clause::Kind kind;
    ExprPtr applies;
    std::vector<ExprPtr> columns;  // The new row. One that nothing reads is nullptr.
    std::vector<size_t> assigned;
  };

  std::shared_ptr<const SqlTable> table;
  Query query;
  size_t place_column = 0;  // Of the query: see RowChanger.
  // A row goes to the first that applies.
  std::vector<Clause> clauses;
};

AnalysedChange AnalyseChange(const ast::ChangeRows& change, SessionState& session);

// As RunRepeatedWrite. Throws kInvalid if two of them change one row.
uint64_t RunChanges(size_t count, const std::function<ast::ChangeRows(size_t)>& parse,
                    SessionState& session);

}  // namespace colonnade
