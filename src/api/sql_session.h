#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "api/instance.h"
#include "base/access.h"
#include "sql/parse/position.h"
#include "sql/statements/result.h"

namespace colonnade {

class RowFeed;
struct SessionState;

// Runs HiveQL for one client, with its own current database, settings and variables.
// For one thread at a time, except for Cancel.
class SqlSession {
 public:
  explicit SqlSession(Instance& database, Access access = {});
  ~SqlSession();

  // Runs one statement, which may end in `;`. sql/parse/splitter.h cuts a script into statements.
  // Errors begin "line L, column C: ", counted from `origin`, the statement's place in its script.
  // A statement that fails changes nothing. The session must outlive the result.
  // Each `?` takes the next of `parameters`.
  Result Execute(std::string_view statement, TextPosition origin = {},
                 std::span<const Parameter> parameters = {});

  // As in Session.
  uint64_t ExecuteMany(std::string_view statement, std::span<const std::vector<Parameter>> rows);
  StatementShape Describe(std::string_view statement, std::span<const Parameter> parameters);
  uint64_t Ingest(std::string_view table, RowFeed& rows, const IngestOptions& options);

  // Makes the running statement, or the reading of its result, throw kCancelled. The next Execute
  // starts afresh. May be called from any thread, or from a signal handler.
  void Cancel();

  const std::string& current_database() const;

 private:
  std::unique_ptr<SessionState> state_;
};

}  // namespace colonnade
