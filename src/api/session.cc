#include "api/session.h"

#include "sql/statements/execute.h"

namespace colonnade {

Session::Session(Database& database)
    : state_(std::make_unique<SessionState>(database.warehouse(), database.resources(),
                                            database.duck())) {}

Session::~Session() = default;

Result Session::Execute(std::string_view statement, TextPosition origin) {
  state_->cancel.Reset();
  return ExecuteStatement(statement, origin, *state_);
}

void Session::Cancel() { state_->cancel.Cancel(); }

const std::string& Session::current_database() const { return state_->current_database; }

}  // namespace colonnade
