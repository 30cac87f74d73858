#include "cli/sql_interpreter.h"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/error.h"
#include "cli/terminal.h"
#include "sql/parse/splitter.h"

namespace colonnade {
namespace {

bool IsQuit(std::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  return absl::EqualsIgnoreCase(text, "quit") || absl::EqualsIgnoreCase(text, "exit");
}

// The part of the statement's line around `place`, over a caret.
std::string PointAt(const ScriptStatement& statement, TextPosition place) {
  constexpr size_t kContextBytes = 60;
  const std::string_view text = statement.text;
  size_t offset = 0;
  for (TextPosition at = statement.origin; offset < text.size(); at.Advance(text[offset++])) {
    if (at == place && !ContinuesCharacter(text[offset])) break;
  }
  if (offset == text.size()) offset = absl::StripTrailingAsciiWhitespace(text).size();

  size_t begin = offset;
  while (begin > 0 && text[begin - 1] != '\n' &&
         (offset - begin < kContextBytes || ContinuesCharacter(text[begin]))) {
    --begin;
  }
  size_t end = offset;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r' &&
         (end - offset < kContextBytes || ContinuesCharacter(text[end]))) {
    ++end;
  }
  const auto shown = [&](size_t from, size_t to) {
    return VisibleText(absl::StrReplaceAll(text.substr(from, to - from), {{"\t", " "}}));
  };
  return fmt::format("  {}\n  {:>{}}", shown(begin, end).text, '^', shown(begin, offset).width + 1);
}

class SqlInterpreter final : public Interpreter {
 public:
  SqlInterpreter(Workbench& workbench, OutputFormat format)
      : shell_(workbench.OpenSql()), format_(format) {}

  std::string_view name() const override { return "sql"; }
  std::string Prompt() const override { return "colonnade:" + shell_->current_database(); }

  Vocabulary WordsFor(const Typed& typed) const override { return shell_->WordsFor(typed); }

  void Feed(std::string_view text) override {
    const bool quits = !splitter_.unfinished() && IsQuit(text);
    splitter_.Feed(text);
    if (quits) splitter_.Finish();
  }
  void EndInput() override { splitter_.Finish(); }
  bool unfinished() const override { return splitter_.unfinished(); }
  void DiscardInput() override { splitter_ = {}; }

  Step RunNext() override {
    const std::optional<ScriptStatement> statement = splitter_.Next();
    if (!statement) return Step::kNeedsInput;
    if (IsQuit(statement->text)) return Step::kQuit;
    try {
      Run(*statement);
    } catch (const Error& error) {
      TextPosition place;
      // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): we wrote these numbers.
      if (std::sscanf(error.what(), "line %" SCNu64 ", column %" SCNu64, &place.line,
                      &place.column) != 2) {
        throw;
      }
      Fail(error.code(), "{}\n{}", error.what(), PointAt(*statement, place));
    }
    return Step::kRan;
  }

  void Cancel() override { shell_->Cancel(); }

 private:
  void Run(const ScriptStatement& statement) {
    const Stopwatch stopwatch;
    const Result result = shell_->Execute(statement.text, statement.origin, {});
    std::string summary = "OK";
    if (result.rows_affected) summary = CountOf(*result.rows_affected, "row") + " written";
    if (!result.columns.empty()) summary = CountOf(PrintResult(result, format_), "row");
    for (const std::string& notice : result.notices) WriteMessage(notice);
    if (timed_) WriteMessage(fmt::format("{} ({})", summary, stopwatch.Elapsed()));
  }

  const std::unique_ptr<SqlShell> shell_;
  StatementSplitter splitter_;
  const OutputFormat format_;
  const bool timed_ = format_ == OutputFormat::kTable || ::isatty(STDOUT_FILENO) != 0;
};

}  // namespace

std::unique_ptr<Interpreter> MakeSqlInterpreter(Workbench& workbench, OutputFormat format) {
  return std::make_unique<SqlInterpreter>(workbench, format);
}

}  // namespace colonnade
