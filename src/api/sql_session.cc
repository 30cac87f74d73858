#include "api/sql_session.h"

#include "sql/statements/execute.h"
#include "sql/statements/write/ingest.h"

namespace colonnade {

SqlSession::SqlSession(Instance& database, Access access)
    : state_(std::make_unique<SessionState>(database.warehouse(), database.resources(),
                                            database.duck(), database.query_memory(),
                                            std::move(access))) {}

SqlSession::~SqlSession() = default;

Result SqlSession::Execute(std::string_view statement, TextPosition origin,
                           std::span<const Parameter> parameters) {
  state_->cancel.Reset();
  return ParsedStatement(statement, origin, parameters, *state_).Run();
}

uint64_t SqlSession::ExecuteMany(std::string_view statement,
                                 std::span<const std::vector<Parameter>> rows) {
  state_->cancel.Reset();
  return ParsedStatement::RunForEach(statement, rows, *state_);
}

StatementShape SqlSession::Describe(std::string_view statement,
                                    std::span<const Parameter> parameters) {
  state_->cancel.Reset();
  return ParsedStatement::Describe(statement, parameters, *state_);
}

uint64_t SqlSession::Ingest(std::string_view table, RowFeed& rows, const IngestOptions& options) {
  state_->cancel.Reset();
  return RunIngest(PlanIngest(table, rows.columns(), options, *state_), rows, *state_);
}

void SqlSession::Cancel() { state_->cancel.Cancel(); }

const std::string& SqlSession::current_database() const { return state_->current_database; }

}  // namespace colonnade
