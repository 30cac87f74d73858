#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "colonnade/session.h"
#include "sql/parse/position.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/result.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// What a statement throws, unless it was cancelled. Its message begins with a line and a column.
class SqlError : public Error {
 public:
  struct Cause {
    TextPosition position;
    std::string reason;
    // Whether the statement is wrong as it is written, rather than stopped by what it met.
    bool in_text = false;
    StatementError::Fault fault = StatementError::Fault::kOther;
    std::string name;
  };

  SqlError(ErrorCode code, Cause cause);

  const Cause& cause() const { return cause_; }

 private:
  Cause cause_;
};

// One statement that has been parsed, for a caller that runs it later or on another thread.
class ParsedStatement {
 public:
  enum class Kind : uint8_t {
    kQuery,
    kInsert,
    kOtherWrite,  // Like kInsert, it can take long and returns no rows.
    kSetting,
    kOther,
  };

  // It starts at `origin` in its script. `written` and `session` must outlive this.
  ParsedStatement(std::string_view written, TextPosition origin,
                  std::span<const Parameter> parameters, SessionState& session);
  ~ParsedStatement();

  Kind kind() const;
  // Resolves a query's names now, so that Run needs none of the session's own objects.
  void AnalyseQueryEarly();
  // Call it once. The session must outlive the result.
  Result Run();

  // As in Session.
  static StatementShape Describe(std::string_view written, std::span<const Parameter> parameters,
                                 SessionState& session);
  static uint64_t RunForEach(std::string_view written, std::span<const std::vector<Parameter>> rows,
                             SessionState& session);

 private:
  struct Parts;

  // Replaces its variables, and leaves the parsing to the caller.
  ParsedStatement(std::string_view written, TextPosition origin, SessionState& session);

  template <typename Work>
  auto Locating(const Work& work);

  SessionState& session_;
  const TextPosition origin_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace colonnade
