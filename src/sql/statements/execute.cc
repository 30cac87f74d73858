#include "sql/statements/execute.h"

#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "expr/call_context.h"
#include "sql/parse/parser.h"
#include "sql/parse/statement_error.h"
#include "sql/statements/statement_text.h"
#include "sql/statements/statements.h"
#include "types/time_zone.h"

namespace colonnade {
namespace {

[[noreturn]] void FailAtPosition(TextPosition position, const Error& error) {
  if (error.code() == ErrorCode::kCancelled) throw Error(error.code(), error.what());
  Fail(error.code(), "line {}, column {}: {}", position.line, position.column, error.what());
}

// Adds the statement's place to errors that come while its rows are read.
class LocatedRows final : public BatchSource {
 public:
  LocatedRows(std::unique_ptr<BatchSource> rows, TextPosition position)
      : rows_(std::move(rows)), position_(position) {}

  std::optional<Batch> Next() override {
    try {
      return rows_->Next();
    } catch (const Error& error) {
      FailAtPosition(position_, error);
    }
  }

 private:
  std::unique_ptr<BatchSource> rows_;
  TextPosition position_;
};

}  // namespace

Result ExecuteStatement(std::string_view written, TextPosition origin,
                        std::span<const Parameter> parameters, SessionState& session) {
  const CallScope scope({.zone = &session.settings.time_zone(),
                         .user = session.access.user,
                         .database = session.current_database});
  std::optional<StatementText> text;
  try {
    text.emplace(written, session.settings);
    const ast::Statement statement = ParseStatement(text->text(), parameters);
    Result result = At(statement.offset, [&] {
      return std::visit([&](const auto& body) { return statements::Run(body, session); },
                        statement.body);
    });
    if (result.rows) {
      result.rows = ShownIn(session.settings.time_zone(), std::move(result.rows));
      result.rows = std::make_unique<LocatedRows>(std::move(result.rows),
                                                  text->PositionOf(statement.offset, origin));
    }
    return result;
  } catch (const StatementError& error) {
    FailAtPosition(text ? text->PositionOf(error.offset(), origin) : origin, error);
  } catch (const Error& error) {
    FailAtPosition(origin, error);
  }
}

}  // namespace colonnade
