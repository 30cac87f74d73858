#include "remote/host/hosted_session.h"

#include <fmt/ranges.h>

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "api/sql_session.h"
#include "base/error.h"
#include "base/priority.h"
#include "remote/host/distant_rows.h"
#include "remote/maintenance/maintainer.h"

namespace colonnade::remote {
namespace {

// Each holds a query's snapshot and memory.
constexpr size_t kMaxOpenResults = 64;

// Enough of a command to know it by in a list.
std::string CommandText(std::span<const hbase::Token> command) {
  constexpr size_t kEnoughBytes = 1000;
  std::string text;
  for (const hbase::Token& token : command) {
    if (text.size() > kEnoughBytes || token.kind == hbase::Token::Kind::kEnd) break;
    const char* quote = token.kind == hbase::Token::Kind::kString ? "'" : "";
    text.append(text.empty() || token.text == "," ? "" : " ").append(quote);
    text.append(token.text, 0, kEnoughBytes).append(quote);
  }
  return text;
}

}  // namespace

HostedSession::HostedSession(Commons& commons, Channel& channel, Access access, const Open& open)
    : commons_(commons),
      channel_(channel),
      access_(std::move(access)),
      share_(commons.sessions, 1),
      user_(commons, channel),
      entry_(commons.keys, access_.user) {
  Access with_files = access_;
  with_files.fetch_client_file = [this](const std::filesystem::path& path) {
    return user_.FindInput(path).path;
  };
  workbench_ = OpenLocalWorkbench(commons.instance(), std::move(with_files));
  worker_ = open(*workbench_, user_);
}

template <typename Kind>
Kind& HostedSession::As() const {
  auto* worker = dynamic_cast<Kind*>(worker_.get());
  if (worker == nullptr) Fail(ErrorCode::kInvalid, "The session is of another kind");
  return *worker;
}

Vocabulary HostedSession::Complete(const Typed& typed) { return As<Shell>().WordsFor(typed); }

ResultHead HostedSession::RunSql(StatementNumber number, std::string_view text, TextPosition origin,
                                 std::span<const Parameter> parameters) {
  auto& shell = As<SqlShell>();
  if (results_.size() >= kMaxOpenResults) {
    Fail(ErrorCode::kLimit, "A session may have {} unfinished results. Read or destroy some",
         kMaxOpenResults);
  }
  OpenResult open{Begin(number, text)};
  ResultHead head;
  Work(*open.statement, [&] {
    Result result = shell.Execute(text, origin, parameters);
    head = {result.columns, result.rows_affected, result.notices, shell.current_database()};
    for (std::string& notice : head.notices) notice = user_.WithClientNames(notice);
    open.rows = std::make_unique<RowPager>(channel_, std::move(result.rows));
    head.first_page = open.rows->NextPage();
  });
  if (head.first_page.sequel.more) results_[number] = std::move(open);
  return head;
}

RowPage HostedSession::FetchRows(StatementNumber number) {
  const auto found = results_.find(number);
  if (found == results_.end()) Fail(ErrorCode::kInvalid, "The result is closed");
  RowPage page;
  try {
    Work(*found->second.statement, [&] { page = found->second.rows->NextPage(); });
  } catch (const Error& error) {
    page.sequel.failure = Failure::Of(error);
  }
  if (!page.sequel.more) results_.erase(found);
  return page;
}

uint64_t HostedSession::RunMany(StatementNumber number, std::string_view text,
                                std::span<const std::vector<Parameter>> rows) {
  uint64_t count = 0;
  Work(*Begin(number, text),
       [&] { count = As<DirectSqlShell>().session().ExecuteMany(text, rows); });
  return count;
}

Described HostedSession::DescribeSql(StatementNumber number, std::string_view text,
                                     std::span<const Parameter> parameters) {
  StatementShape shape;
  Work(*Begin(number, text),
       [&] { shape = As<DirectSqlShell>().session().Describe(text, parameters); });
  return {std::move(shape.columns), shape.parameters};
}

uint64_t HostedSession::Ingest(StatementNumber number, Name table,
                               const std::vector<Field>& columns, const IngestOptions& options) {
  const auto statement = Begin(number, fmt::format("ingest {}", table));
  DistantRows rows(channel_, *statement, columns);
  uint64_t count = 0;
  Work(*statement, [&] { count = As<DirectSqlShell>().session().Ingest(table, rows, options); });
  return count;
}

HqlOutcome HostedSession::RunHql(StatementNumber number, std::string_view text,
                                 TextPosition origin) {
  return WorkOnHql(*Begin(number, text), [&] {
    stops_server_ = As<HqlShell>().Execute(text, origin) == hql::Session::Outcome::kShutdownAsked;
  });
}

HqlOutcome HostedSession::UseNamespace(StatementNumber number, std::string_view path) {
  return WorkOnHql(*Begin(number, "USE"), [&] { As<HqlShell>().UseNamespace(path); });
}

bool HostedSession::RunHBase(StatementNumber number, std::span<const hbase::Token> command,
                             size_t width) {
  const hbase::Console console{std::bind_front(&DistantUser::Print, &user_),
                               std::bind_front(&DistantUser::Warn, &user_), width};
  bool goes_on = false;
  Work(*Begin(number, CommandText(command)),
       [&] { goes_on = As<HBaseShell>().Run(command, console); });
  return goes_on;
}

Importer::Outcome HostedSession::RunImport(StatementNumber number, const ImportOptions& options) {
  const std::string text =
      fmt::format("import --table {} {}", options.table, fmt::join(options.files, " "));
  Importer::Outcome outcome;
  Work(*Begin(number, text), [&] {
    outcome = As<Importer>().Run(options, std::bind_front(&DistantUser::ShowProgress, &user_));
    for (std::string& message : outcome.messages) message = user_.WithClientNames(message);
  });
  return outcome;
}

// It starts threads of its own, which must give way from the first.
template <typename Method, typename... Arguments>
auto HostedSession::Maintain(StatementNumber number, std::string_view text, Method method,
                             const Arguments&... arguments) {
  const auto run = [&] {
    return (As<Maintainer>().*method)(arguments...,
                                      std::bind_front(&DistantUser::ShowProgress, &user_));
  };
  decltype(run()) report;
  Work(*Begin(number, text), [&] { report = AtPriority(Priority::kLow, run); });
  return report;
}

CheckReport HostedSession::RunCheck(StatementNumber number, bool repair) {
  return Maintain(number, "check", &Maintainer::Check, repair);
}

BackupReport HostedSession::RunBackup(StatementNumber number, const std::string& folder,
                                      std::optional<uint64_t> keep) {
  return Maintain(number, "backup " + folder, &Maintainer::BackUp, folder, keep);
}

std::unique_ptr<Activity::Statement> HostedSession::Begin(StatementNumber number,
                                                          std::string_view text) {
  latest_ = number;
  return commons_.service.activity().Begin(kProtocolLabel, access_, text,
                                           [this] { worker_->Cancel(); });
}

void HostedSession::Work(Activity::Statement& statement, const std::function<void()>& work) {
  entry_.Start(latest_, statement);
  user_.BeginStatement(statement);
  const absl::Cleanup end = [&] { user_.EndStatement(); };
  try {
    statement.Run(work, &channel_.connection());
  } catch (const Error& error) {
    const std::string message = user_.WithClientNames(error.what());
    if (message == error.what()) throw;
    throw Error(error.code(), message);
  }
}

HqlOutcome HostedSession::WorkOnHql(Activity::Statement& statement,
                                    const std::function<void()>& work) try {
  Work(statement, work);
  return {.stops_server = stops_server_};
} catch (const hql::HqlError& error) {
  return {.refusal = HqlRefusal{error.fault(), error.what()}};
}

}  // namespace colonnade::remote
