#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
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
  // For a directory, one that is in no catalog, with the path as its location.
  std::shared_ptr<const SqlTable> table;
  InsertOptions options;
  Insertion insertion;
};

// `copy` is the table that the query calls by the empty name, if any.
AnalysedInsert AnalyseInsert(const ast::Insert& insert, const SessionState& session,
                             std::shared_ptr<const SqlTable> copy = nullptr);

// The session's, with other names.
AnalysisContext ContextWith(NameLookup names, const SessionState& session);

// A table that rows may be written to.
std::shared_ptr<const SqlTable> RequireWritable(const ast::TableName& name,
                                                const SessionState& session);

// Throws kConflict if the name has come to mean another table, or another form of it.
void RequireSameTable(const SqlTable& before, const SqlTable& now);

// The positions of the columns that a statement names, none twice.
std::vector<size_t> NamedColumns(const SqlTable& table, std::span<const ast::Name> names);
// Throws unless a row has a value for each of `targets`.
void RequireValueCount(size_t given, const SqlTable& table, std::span<const size_t> targets,
                       size_t offset);

std::vector<Field> FieldsOf(std::span<const SqlColumn> columns);
void SetFileFormat(SqlTable& table, const ast::FileFormat& format);

// Converts `value` for the column of `table` at that position.
ExprPtr StoredValue(ExprPtr value, const SqlTable& table, size_t column);

// The writer for any kind of table, which tests rows against its constraints. Refuses a view.
std::unique_ptr<TableWriter> OpenWriter(const std::shared_ptr<const SqlTable>& table,
                                        InsertOptions options, SessionState& session);
// Tests the rows that go to `writer` against the table's constraints.
std::unique_ptr<TableWriter> WithChecks(std::unique_ptr<TableWriter> writer, const SqlTable& table,
                                        const SessionState& session);

// Hands each batch of `rows` to `take`, with its place among them, on up to `threads` threads.
// Returns the count of rows.
uint64_t ForEachBatch(BatchSource& rows, size_t threads, SessionState& session,
                      const std::function<void(const Batch&, uint64_t order)>& take);

// Computes `columns` of each row. One that is nullptr is left empty.
Batch Reshape(const Batch& rows, std::span<const ExprPtr> columns);

// Appends the reshaped `rows` of `query` to `writer`, without committing. Returns their count.
uint64_t AppendRows(BatchSource& rows, const ast::Query& query, std::span<const ExprPtr> columns,
                    const SqlTable& table, TableWriter& writer, SessionState& session);

// The result of a statement that has committed `rows` rows to `table`.
Result Written(const std::shared_ptr<const SqlTable>& table, uint64_t rows, SessionState& session);

}  // namespace colonnade
