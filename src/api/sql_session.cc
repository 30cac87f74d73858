#include "api/sql_session.h"

#include "sql/statements/execute.h"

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

void SqlSession::Cancel() { state_->cancel.Cancel(); }

const std::string& SqlSession::current_database() const { return state_->current_database; }

}  // namespace colonnade
