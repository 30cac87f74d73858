#include "sql/statements/execute.h"

#include <optional>
#include <utility>
#include <variant>

#include "expr/call_context.h"
#include "sql/parse/names.h"
#include "sql/parse/parser.h"
#include "sql/statements/run_query.h"
#include "sql/statements/statement_text.h"
#include "sql/statements/statements.h"
#include "sql/statements/write/repeated_write.h"
#include "types/time_zone.h"

namespace colonnade {
namespace {

[[noreturn]] void FailWithCause(const Error& error, SqlError::Cause cause) {
  if (error.code() == ErrorCode::kCancelled) throw Error(error.code(), error.what());
  cause.reason = error.what();
  throw SqlError(error.code(), std::move(cause));
}

// Holds a statement's memory until its rows end, and adds its place to their errors.
class StatementRows final : public BatchSource {
 public:
  StatementRows(std::unique_ptr<QueryMemory::Lease> memory, std::unique_ptr<BatchSource> rows,
                TextPosition position)
      : memory_(std::move(memory)), rows_(std::move(rows)), position_(position) {}

  std::optional<Batch> Next() override {
    try {
      std::optional<Batch> batch = rows_ ? rows_->Next() : std::nullopt;
      if (!batch) {
        rows_.reset();
        memory_.reset();
      }
      return batch;
    } catch (const Error& error) {
      FailWithCause(error, {position_});
    }
  }

 private:
  std::unique_ptr<QueryMemory::Lease> memory_;
  std::unique_ptr<BatchSource> rows_;
  TextPosition position_;
};

// The parser lowers names, but SQLAlchemy looks in an error for its own spelling. The error is at
// the name's last part.
std::string NameAsWritten(const StatementError& error, std::string_view text) {
  const std::string& name = error.name();
  const size_t begin = error.offset() - (name.rfind('.') + 1);
  const std::string_view written = text.substr(std::min(begin, text.size()), name.size());
  return SameName(written, name) ? std::string(written) : name;
}

template <typename... Bodies>
bool HoldsOneOf(const ast::Statement& statement) {
  return (std::holds_alternative<Bodies>(statement.body) || ...);
}

// Whether it gives a table, changes nothing, and reads no rows.
bool IsListing(const ast::Statement& statement) {
  const auto* set = std::get_if<ast::Set>(&statement.body);
  return (set != nullptr && !set->value) ||
         HoldsOneOf<ast::ShowDatabases, ast::ShowTables, ast::ShowColumns, ast::ShowFunctions,
                    ast::ShowPartitions, ast::ShowProperties, ast::ShowCreateTable,
                    ast::ShowCreateDatabase, ast::Describe, ast::DescribeDatabase,
                    ast::DescribeFunction, ast::Explain, ast::ExplainWrite>(statement);
}

}  // namespace

SqlError::SqlError(ErrorCode code, Cause cause)
    : Error(code, fmt::format("line {}, column {}: {}", cause.position.line, cause.position.column,
                              cause.reason)),
      cause_(std::move(cause)) {}

struct ParsedStatement::Parts {
  CallContext context;
  std::optional<StatementText> text;
  ast::Statement statement;
  std::optional<AnalysedQuery> query;
};

template <typename Work>
auto ParsedStatement::Locating(const Work& work) {
  const auto place = [this](size_t offset) {
    return parts_->text ? parts_->text->PositionOf(offset, origin_) : origin_;
  };
  const CallScope scope(parts_->context);
  try {
    return work();
  } catch (const StatementError& error) {
    const std::string name = parts_->text ? NameAsWritten(error, parts_->text->text()) : "";
    FailWithCause(error, {place(error.offset()), {}, true, error.fault(), name});
  } catch (const Error& error) {
    FailWithCause(error, {place(parts_->statement.offset)});
  }
}

ParsedStatement::ParsedStatement(std::string_view written, TextPosition origin,
                                 SessionState& session)
    : session_(session), origin_(origin), parts_(std::make_unique<Parts>()) {
  parts_->context = {.zone = &session.settings.time_zone(),
                     .user = session.access.user,
                     .database = session.current_database};
  Locating([&] { parts_->text.emplace(written, session.settings); });
}

ParsedStatement::ParsedStatement(std::string_view written, TextPosition origin,
                                 std::span<const Parameter> parameters, SessionState& session)
    : ParsedStatement(written, origin, session) {
  Locating([&] {
    parts_->statement =
        ParseStatement(parts_->text->text(), parameters, session.resources.memory_bytes);
  });
}

ParsedStatement::~ParsedStatement() = default;

ParsedStatement::Kind ParsedStatement::kind() const {
  const ast::Statement& statement = parts_->statement;
  if (HoldsOneOf<ast::Query>(statement)) return Kind::kQuery;
  if (HoldsOneOf<ast::Insert, ast::MultiInsert>(statement)) return Kind::kInsert;
  if (HoldsOneOf<ast::ChangeRows, ast::LoadData, ast::CreateTable, ast::AlterTable>(statement)) {
    return Kind::kOtherWrite;
  }
  return HoldsOneOf<ast::Set, ast::Reset>(statement) ? Kind::kSetting : Kind::kOther;
}

void ParsedStatement::AnalyseQueryEarly() {
  const auto& query = std::get<ast::Query>(parts_->statement.body);
  parts_->query = Locating([&] { return AnalyseQuery(query, session_.analysis_context()); });
}

Result ParsedStatement::Run() {
  auto memory = std::make_unique<QueryMemory::Lease>(session_.memory);
  session_.query_bytes = memory->bytes();
  Result result = Locating([this]() -> Result {
    if (const auto& early = parts_->query) {
      return {early->columns, early->qualifiers, RunQuery(early->query, session_)};
    }
    return std::visit([this](const auto& body) { return statements::Run(body, session_); },
                      parts_->statement.body);
  });
  if (result.rows) {
    result.pool = &session_.resources.pool;
    result.rows = std::make_unique<StatementRows>(
        std::move(memory), ShownIn(*parts_->context.zone, std::move(result.rows)),
        parts_->text->PositionOf(parts_->statement.offset, origin_));
  }
  return result;
}

StatementShape ParsedStatement::Describe(std::string_view written,
                                         std::span<const Parameter> parameters,
                                         SessionState& session) {
  ParsedStatement parsed(written, {}, session);
  Parts& parts = *parsed.parts_;
  StatementShape shape;
  parsed.Locating([&] {
    std::tie(parts.statement, shape.parameters) =
        ParseUnbound(parts.text->text(), parameters, session.resources.memory_bytes);
  });
  if (auto* explain = std::get_if<ast::Explain>(&parts.statement.body)) explain->analyze = false;
  if (parsed.kind() == Kind::kQuery) {
    parsed.AnalyseQueryEarly();
    shape.columns = parts.query->columns;
  } else if (IsListing(parts.statement)) {
    shape.columns = parsed.Run().columns;
  }
  return shape;
}

uint64_t ParsedStatement::RunForEach(std::string_view written,
                                     std::span<const std::vector<Parameter>> rows,
                                     SessionState& session) {
  ParsedStatement parsed(written, {}, session);
  const std::string_view text = parsed.parts_->text->text();
  const QueryMemory::Lease memory(session.memory);
  session.query_bytes = memory.bytes();
  return parsed.Locating([&]() -> uint64_t {
    size_t wanted = 0;
    std::tie(parsed.parts_->statement, wanted) =
        ParseUnbound(text, {}, session.resources.memory_bytes);
    RequireRepeatable(parsed.parts_->statement);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].size() == wanted) continue;
      Fail(ErrorCode::kInvalid,
           "Row {} of the parameters has {} values, but the statement needs {}", i + 1,
           rows[i].size(), wanted);
    }
    const auto parse = [&](size_t row) { return ParseStatement(text, rows[row]); };
    return rows.empty() ? 0 : RunRepeatedWrite(rows.size(), parse, session);
  });
}

}  // namespace colonnade
