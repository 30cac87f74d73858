#include "tablespace/query/virtual/connection.h"

#include <absl/cleanup/cleanup.h>
#include <sqlite3.h>

#include <vector>

#include "tablespace/query/parameters.h"

namespace colonnade::tablespace {
namespace {

constexpr size_t kMaxPlans = 1024;
constexpr size_t kMaxPrepared = 64;
constexpr size_t kMaxPreparedSqlBytes = 4096;
constexpr int kStepsBetweenChecks = 256;
constexpr int kExplainsQueryPlan = 2;

void BindParameters(SqliteStatement& statement, std::span<const Parameter> parameters) {
  const int count = sqlite3_bind_parameter_count(statement.handle());
  if (ArePositional(parameters) && count != std::ssize(parameters)) {
    Fail(ErrorCode::kInvalid, "The query has {} parameters, and was given {}", count,
         parameters.size());
  }
  for (int number = 1; number <= count; ++number) {
    const char* name = sqlite3_bind_parameter_name(statement.handle(), number);
    const std::string_view spelling = name != nullptr ? name : "?";
    const std::optional<Datum> value = FindParameter(parameters, number, spelling);
    if (!value) Fail(ErrorCode::kInvalid, "The parameter {} was given no value", spelling);
    statement.Bind(number, *value);
  }
}

void RunStatement(SqliteStatement& statement, std::span<const Parameter> parameters,
                  RowSink& sink) {
  sqlite3_stmt* handle = statement.handle();
  const absl::Cleanup leave_nothing = [&] {
    statement.Reset();
    sqlite3_clear_bindings(handle);
  };
  BindParameters(statement, parameters);
  // The first step may prepare it again, which replaces the labels.
  bool has_row = statement.Step();
  const int width = sqlite3_column_count(handle);
  std::vector<std::string_view> labels;
  for (int i = 0; i < width; ++i) {
    const char* label = sqlite3_column_name(handle, i);
    if (label == nullptr) Fail(ErrorCode::kLimit, "out of memory");
    labels.emplace_back(label);
  }
  sink.Begin(labels);
  std::vector<Datum> row(width);
  std::string detail;
  for (; has_row; has_row = statement.Step()) {
    for (int i = 0; i < width; ++i) row[i] = statement.Column(i);
    if (sqlite3_stmt_isexplain(handle) == kExplainsQueryPlan) {
      detail = AsOrdinaryTable(row.back().bytes());
      row.back() = Datum::Text(detail);
    }
    sink.Row(row);
  }
}

}  // namespace

SqlConnection::SqlConnection(const PartitionSchema& schema,
                             std::span<const std::string> init_statements)
    : init_statements_(init_statements), tables_{schema}, guard_(schema) {
  // This is also how much a sort holds before it spills.
  rows_.Execute("PRAGMA cache_size = -32768");
  tables_.CreateIn(rows_);
  SetUp(rows_, "view");
  SqliteStatement probe(rows_, "SELECT 1 WHERE 'a' LIKE 'A'");
  tables_.like = probe.Step() ? Collation::kNoCase : Collation::kBinary;
}

void SqlConnection::SetUp(SqliteDatabase& database, std::optional<std::string_view> type) {
  for (const Definition& definition : tables_.schema.definitions) {
    if (type.value_or(definition.type) == definition.type)
      SqliteStatement(database, definition.sql).Step();
  }
  guard_.Watch(database);
  guard_.initialising = true;
  const absl::Cleanup done = [&] { guard_.initialising = false; };
  for (const std::string& script : init_statements_) {
    try {
      for (std::string_view rest = script; !rest.empty();) {
        SqliteStatement statement(database, rest);
        if (statement.handle() == nullptr) break;
        // A query would have no effect, and might never end.
        if (sqlite3_column_count(statement.handle()) == 0) statement.Step();
        rest.remove_prefix(statement.length());
      }
    } catch (const Error& error) {
      Fail(ErrorCode::kInvalid, "The init statement `{}` failed: {}", script,
           guard_.refusal != nullptr ? guard_.refusal : error.what());
    }
  }
  const auto interrupts = [](void* tables) -> int {
    RunningQuery* query = static_cast<VirtualTables*>(tables)->query;
    return query != nullptr && !query->Try([&] { query->budget.CheckTime(); });
  };
  sqlite3_progress_handler(database.handle(), kStepsBetweenChecks, interrupts, &tables_);
}

bool SqlConnection::worn() const { return tables_.plans.size() > kMaxPlans; }

SqliteStatement SqlConnection::Prepare(SqliteDatabase& database, std::string_view sql) {
  SqliteStatement statement(database, sql);
  if (statement.handle() == nullptr) Fail(ErrorCode::kInvalid, "The query has no SQL");
  if (sqlite3_stmt_readonly(statement.handle()) == 0 ||
      sqlite3_column_count(statement.handle()) == 0) {
    throw Error(ErrorCode::kInvalid, kOnlyReads);
  }
  if (SqliteStatement(database, sql.substr(statement.length())).handle() != nullptr) {
    Fail(ErrorCode::kInvalid, "A query is one statement, and this has more");
  }
  return statement;
}

void SqlConnection::Answer(const Query& query, RunningQuery& running) {
  auto& prepared = prepared_[query.shard.has_value()];
  if (const auto known = prepared.find(query.sql); known != prepared.end()) {
    return RunStatement(known->second, query.parameters, running.budget);
  }
  SqliteStatement statement = Prepare(rows_, query.sql);
  if (guard_.reads_schema) {
    if (running.reads_tables) {
      Fail(ErrorCode::kUnsupported,
           "One query cannot read both the schema and a table's rows. Send two.");
    }
    if (!schema_only_) SetUp(schema_only_.emplace(), std::nullopt);
    statement = Prepare(*schema_only_, query.sql);
  }
  RunStatement(statement, query.parameters, running.budget);
  if (query.parameters.empty() || query.sql.size() > kMaxPreparedSqlBytes) return;
  if (prepared.size() == kMaxPrepared) prepared.clear();
  prepared.emplace(query.sql, std::move(statement));
}

void SqlConnection::Run(const Query& query, std::span<const TableView> tables, Budget& budget) {
  RunningQuery running(tables, budget);
  tables_.query = &running;
  const absl::Cleanup ended = [&] { tables_.query = nullptr; };
  guard_.reads_schema = false;
  guard_.refusal = nullptr;
  const SqliteMemoryLimit memory(query.limits.memory_bytes);
  try {
    Answer(query, running);
  } catch (const Error& error) {
    if (running.failure) std::rethrow_exception(running.failure);
    if (guard_.refusal != nullptr) throw Error(ErrorCode::kInvalid, guard_.refusal);
    if (error.what() != std::string_view(sqlite3_errstr(SQLITE_NOMEM))) throw;
    budget.FailMemory();
  }
}

}  // namespace colonnade::tablespace
