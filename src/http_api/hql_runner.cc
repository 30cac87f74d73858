#include "http_api/hql_runner.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "base/error.h"
#include "hql/parse/parser.h"
#include "hql/parse/splitter.h"
#include "hql/statements/line_writer.h"
#include "sql/parse/script_limits.h"
#include "sql/statements/result.h"

namespace colonnade::http_api {
namespace {

// Ends a SELECT that has given all the rows that were wanted.
struct EnoughRows : std::exception {};

std::optional<hql::Select> AsSelect(const ScriptStatement& statement) {
  if (!absl::StartsWithIgnoreCase(statement.text, "select")) return std::nullopt;
  return std::get<hql::Select>(hql::Parse(statement.text, statement.origin));
}

// None unless every line will have the same fields, which can be told apart.
std::vector<std::string> ColumnsOf(const hql::Select& select) {
  if (select.file || select.return_deletes || !select.format.escaped ||
      select.format.separator != '\t') {
    return {};
  }
  std::vector<std::string> columns;
  if (select.revisions) columns.emplace_back("revision");
  if (select.times != hql::Select::Times::kHidden) columns.emplace_back("timestamp");
  columns.emplace_back("row");
  if (!select.keys_only) columns.insert(columns.end(), {"column", "value"});
  return columns;
}

}  // namespace

std::vector<ScriptStatement> SplitHql(std::string_view script) {
  hql::Splitter splitter;
  std::vector<ScriptStatement> statements;
  const auto take_ready = [&] {
    while (std::optional<hql::ScriptItem> item = splitter.Next()) {
      if (item->kind != hql::ScriptItem::Kind::kStatement) {
        Fail(ErrorCode::kUnsupported, "line {}, column {}: only `colonnade hql` has this command",
             item->origin.line, item->origin.column);
      }
      statements.push_back({std::move(item->text), item->origin});
      CheckWaitingStatements(statements.size());
    }
  };
  // By lines, since each `print` that waited would hold a copy of the statement before it.
  for (const std::string_view line : absl::StrSplit(script, '\n')) {
    splitter.Feed(fmt::format("{}\n", line));
    take_ready();
  }
  splitter.Finish();
  take_ready();
  return statements;
}

bool IsHqlQuery(const ScriptStatement& statement) {
  const std::optional<hql::Select> select = AsSelect(statement);
  return select && !select->file;
}

hql::Session::Outcome HqlRunner::Run(const ScriptStatement& statement, RowLimit& output) {
  const std::optional<hql::Select> select = AsSelect(statement);
  output_ = &output;
  columns_ = select ? ColumnsOf(*select) : std::vector<std::string>();
  if (!columns_.empty()) output.target().Columns(TextResult(columns_, {}).columns);
  try {
    return session_.Execute(statement.text, statement.origin);
  } catch (const EnoughRows&) {
    return hql::Session::Outcome::kDone;
  }
}

void HqlRunner::Print(std::string_view text) {
  if (columns_.empty()) return output_->target().Text(text);
  std::vector<std::string> fields =
      absl::StrSplit(absl::StripSuffix(text, "\n"), absl::ByAnyChar("\t\n"));
  for (std::string& field : fields) field.resize(hql::Unescape(field.data(), field.size()));
  const Result result = TextResult(columns_, fields);
  while (const std::optional<Batch> batch = result.Next()) {
    output_->Rows(*batch);
    if (output_->truncated()) throw EnoughRows();
  }
}

InputPlace HqlRunner::FindInput(const std::string& path) {
  if (path == "-") Fail(ErrorCode::kUnsupported, "A request has no standard input");
  return {access_.ResolveFile(absl::StripPrefix(path, "file://")), path};
}

std::unique_ptr<hql::OutputFile> HqlRunner::CreateOutput(const std::string& path) {
  Fail(ErrorCode::kUnsupported, "Only `colonnade hql` can write {}. Download the result instead",
       path);
}

}  // namespace colonnade::http_api
