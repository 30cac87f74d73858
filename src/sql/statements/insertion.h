#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sql/parse/statement.h"
#include "sql/statements/result.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// The rows of a query, on their way into a table.
struct Insertion {
  Query query;
  // Makes each of the table's columns from a row of the query, whose columns it names by position.
  std::vector<ExprPtr> columns;
};

struct AnalysedInsert {
  std::shared_ptr<const SqlTable> table;
  InsertOptions options;
  Insertion insertion;
};

AnalysedInsert AnalyseInsert(const ast::Insert& insert, const SessionState& session);

// Converts `value` for the column of `table` at that position.
ExprPtr StoredValue(ExprPtr value, const SqlTable& table, size_t column);

// The writer for any kind of table, which tests rows against its constraints. Refuses a view.
std::unique_ptr<TableWriter> OpenWriter(const std::shared_ptr<const SqlTable>& table,
                                        InsertOptions options, SessionState& session);

// Appends the reshaped `rows` to `writer` and commits. Returns their count.
uint64_t WriteRows(BatchSource& rows, const std::vector<ExprPtr>& columns, TableWriter& writer,
                   SessionState& session);

// The result of a statement that has committed `rows` rows to `table`.
Result Written(const std::shared_ptr<const SqlTable>& table, uint64_t rows, SessionState& session);

}  // namespace colonnade
