#include "http_api/script_session.h"

#include <absl/strings/match.h>

#include "base/error.h"
#include "http_api/replies.h"
#include "sql/parse/literals.h"
#include "sql/statements/execute.h"

namespace colonnade::http_api {
namespace {

std::vector<ScriptStatement> StatementsOf(const Script& script) {
  std::vector<ScriptStatement> statements;
  if (script.language == Language::kHql) {
    statements = SplitHql(script.text);
  } else {
    StatementSplitter splitter;
    splitter.Feed(script.text);
    splitter.Finish();
    while (std::optional<ScriptStatement> next = splitter.Next()) {
      statements.push_back(*std::move(next));
    }
  }
  if (!script.parameters.empty() && (statements.size() != 1 || script.language != Language::kSql)) {
    Fail(ErrorCode::kInvalid, "Parameters are for a single HiveQL statement");
  }
  return statements;
}

bool OnlyDescribes(std::string_view sql) {
  return std::ranges::any_of(std::array{"show", "desc", "explain"},
                             std::bind_front(absl::StartsWithIgnoreCase, sql));
}

}  // namespace

ScriptSession::ScriptSession(Service& service, const Access& access)
    : service_(service),
      sql_{service.instance().warehouse(), service.instance().resources(),
           service.instance().duck(), service.instance().query_memory(), access},
      hql_(service.instance(), access) {}

std::unique_lock<std::timed_mutex> ScriptSession::Lock() {
  constexpr std::chrono::seconds kPatience(2);
  std::unique_lock lock(mutex_, kPatience);
  if (!lock) {
    Fail(ErrorCode::kConflict, "The session is busy with another request. Wait, or cancel that");
  }
  return lock;
}

std::shared_ptr<ScriptSession> ScriptSession::Fork(Language language) {
  const std::unique_lock lock = Lock();
  if (sql_.own.temporary) return nullptr;
  auto fork = std::make_shared<ScriptSession>(service_, sql_.access);
  fork->sql_.current_database = sql_.current_database;
  fork->sql_.settings = sql_.settings;
  fork->sql_.own.macros = sql_.own.macros;
  if (language == Language::kHql) fork->hql_.Use(hql_.current_database());
  return fork;
}

std::unique_lock<std::timed_mutex> ScriptSession::Enter(const Script& script) {
  std::unique_lock lock = Lock();
  if (!script.database) return lock;
  if (script.language == Language::kHql) {
    hql_.Use(*script.database);
  } else if (*script.database != sql_.current_database) {
    Query("USE " + QuoteName(*script.database));
  }
  return lock;
}

void ScriptSession::Run(const Script& script, const HttpCall& call, ScriptOutput& output) {
  const std::vector<ScriptStatement> statements = StatementsOf(script);
  std::unique_lock lock = Enter(script);
  const auto run = [&](const ScriptStatement& statement) {
    const auto start = std::chrono::steady_clock::now();
    RowLimit limited(output, script.max_rows);
    ScriptOutput::Summary summary;
    if (script.language == Language::kHql) {
      if (hql_.Run(statement, limited) == hql::Session::Outcome::kShutdownAsked) {
        service_.RequestStop();
      }
      summary.database = hql_.current_database();
    } else {
      RunSql(statement, script, limited, summary);
    }
    summary.rows = limited.rows();
    summary.truncated = limited.truncated();
    summary.seconds = SecondsSince(start);
    output.Done(summary);
  };
  output.Answer([&] {
    // The client may send its next request as soon as it has the end of this reply.
    const std::unique_lock held = std::move(lock);
    for (const ScriptStatement& statement : statements) {
      sql_.cancel.Reset();
      const auto listed = service_.activity().Begin("http", call.access, statement.text, [this] {
        sql_.cancel.Cancel();
        hql_.Cancel();
      });
      output.Begin(statement, *listed, &statement == &statements.back());
      listed->Run([&] { run(statement); }, &call.http.connection(), [&] { output.Tick(); });
      output.Tick();
      if (&statement != &statements.back() && call.http.connection().PeerHasLeft()) {
        Fail(ErrorCode::kCancelled, "Cancelled");
      }
    }
  });
}

void ScriptSession::RunSql(const ScriptStatement& statement, const Script& script, RowLimit& output,
                           ScriptOutput::Summary& summary) {
  const Result result =
      ParsedStatement(statement.text, statement.origin, script.parameters, sql_).Run();
  if (!result.columns.empty()) output.target().Columns(result.columns);
  while (!output.truncated()) {
    const std::optional<Batch> batch = result.Next();
    if (!batch) break;
    output.Rows(*batch);
  }
  for (const std::string& notice : result.notices) output.target().Notice(notice);
  summary.rows_affected = result.rows_affected;
  summary.database = sql_.current_database;
}

void ScriptSession::RequireQuery(const Script& script) {
  const std::vector<ScriptStatement> statements = StatementsOf(script);
  const std::unique_lock lock = Enter(script);
  const auto is_query = [&](const ScriptStatement& statement) {
    if (script.language == Language::kHql) return IsHqlQuery(statement);
    sql_.cancel.Reset();
    ParsedStatement parsed(statement.text, statement.origin, script.parameters, sql_);
    if (parsed.kind() != ParsedStatement::Kind::kQuery) return OnlyDescribes(statement.text);
    parsed.AnalyseQueryEarly();
    return true;
  };
  if (statements.size() != 1 || !is_query(statements.front())) {
    Fail(ErrorCode::kInvalid, "A download is of one statement that only returns rows");
  }
}

std::vector<Batch> ScriptSession::Query(std::string_view sql) try {
  sql_.cancel.Reset();
  const Result result = ParsedStatement(sql, {}, {}, sql_).Run();
  std::vector<Batch> batches;
  while (std::optional<Batch> batch = result.Next()) batches.push_back(*std::move(batch));
  return batches;
} catch (const SqlError& error) {
  // The client did not write this statement, so a place in it would mislead.
  throw Error(error.code(), error.cause().reason);
}

}  // namespace colonnade::http_api
