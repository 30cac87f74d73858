#include "cli/sql_interpreter.h"

#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/terminal.h"
#include "sql/parse/literals.h"
#include "sql/parse/splitter.h"

namespace colonnade {
namespace {

constexpr std::string_view kSqlHelp =
    R"(Statements are HiveQL, and end with `;`. Tab completes names.

  SHOW TABLES;                List this database's tables. SHOW DATABASES and USE lead to others.
  DESCRIBE t;                 List a table's columns
  SHOW FUNCTIONS;             List the functions. DESCRIBE FUNCTION explains one.
  SELECT * FROM cells('t');   Read a wide table that has no mapping
  SOURCE file;                Run a script
  quit                        Leave

`colonnade import FILE --table t` makes a table of a file.
)";

constexpr std::string_view kHeaderSetting = "hive.cli.print.header";

bool IsOnly(std::string_view word, std::string_view text) {
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(text), word);
}

bool IsQuit(std::string_view text) { return IsOnly("quit", text) || IsOnly("exit", text); }

// What follows the first word, if that is `word`.
std::optional<std::string_view> TextAfter(std::string_view word, std::string_view text) {
  const size_t end = std::min(text.find_first_of(" \t\r\n"), text.size());
  if (!IsOnly(word, text.substr(0, end))) return std::nullopt;
  return absl::StripAsciiWhitespace(text.substr(end));
}

std::optional<TextPosition> PlaceOf(const Error& error) {
  TextPosition place;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): we wrote these numbers.
  if (std::sscanf(error.what(), "line %" SCNu64 ", column %" SCNu64, &place.line, &place.column) !=
      2) {
    return std::nullopt;
  }
  return place;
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
  SqlInterpreter(Workbench& workbench, const SqlOptions& options)
      : shell_(workbench.OpenSql()),
        format_(options.format),
        silent_(options.silent),
        echoes_(options.echoes) {
    for (const std::string& each : options.variables) RunOption("--hivevar", "SET hivevar:" + each);
    for (const std::string& each : options.settings) RunOption("--hiveconf", "SET " + each);
    if (!options.database.empty()) RunOption("--database", "USE " + QuoteName(options.database));
    for (const std::string& file : options.first_scripts) {
      Source(file);
      while (RunNext() == Step::kRan) {
      }
      DiscardInput();
    }
  }

  std::string_view name() const override { return "sql"; }
  std::string Prompt() const override { return "colonnade:" + shell_->current_database(); }

  Vocabulary WordsFor(const Typed& typed) const override { return shell_->WordsFor(typed); }

  void Feed(std::string_view text) override {
    const bool needs_no_end = !splitter_.unfinished() && (IsQuit(text) || IsOnly("help", text));
    splitter_.Feed(text);
    if (needs_no_end) splitter_.Feed(";");
  }
  void EndInput() override { splitter_.Finish(); }
  bool unfinished() const override { return splitter_.unfinished(); }
  void DiscardInput() override {
    splitter_ = {};
    sourced_.clear();
  }

  Step RunNext() override {
    const std::optional<ScriptStatement> statement = NextStatement();
    if (!statement) return Step::kNeedsInput;
    if (IsQuit(statement->text)) return Step::kQuit;
    if (IsOnly("help", statement->text)) {
      WriteOutput(kSqlHelp);
    } else if (const auto file = TextAfter("source", statement->text)) {
      Source(*file);
    } else {
      RunPointingAtErrors(*statement);
    }
    return Step::kRan;
  }

  void Cancel() override { shell_->Cancel(); }

 private:
  struct SourcedFile {
    std::string name;
    StatementSplitter statements;
  };

  // The user did not write the statement, so a place in it would mislead.
  void RunOption(std::string_view option, const std::string& statement) try {
    Execute({statement});
  } catch (const Error& error) {
    std::string_view cause = error.what();
    if (PlaceOf(error)) cause.remove_prefix(cause.find(": ") + 2);
    Fail(error.code(), "{}: {}", option, cause);
  }

  std::optional<ScriptStatement> NextStatement() {
    for (; !sourced_.empty(); sourced_.pop_back()) {
      if (auto statement = sourced_.back().statements.Next()) return statement;
    }
    return splitter_.Next();
  }

  void Source(std::string_view name) {
    constexpr size_t kMaxDepth = 16;
    if (name.empty()) Fail(ErrorCode::kInvalid, "SOURCE takes the name of a file");
    if (sourced_.size() == kMaxDepth) {
      Fail(ErrorCode::kLimit, "SOURCE nests more than {} files deep, at {}", kMaxDepth, name);
    }
    SourcedFile file{std::string(name)};
    file.statements.Feed(MappedFile(file.name).bytes());
    file.statements.Finish();
    sourced_.push_back(std::move(file));
  }

  void RunPointingAtErrors(const ScriptStatement& statement) try {
    Run(statement);
  } catch (const Error& error) {
    const std::string file = sourced_.empty() ? "" : sourced_.back().name + ": ";
    const std::optional<TextPosition> place = PlaceOf(error);
    Fail(error.code(), "{}{}{}", file, error.what(),
         place ? '\n' + PointAt(statement, *place) : "");
  }

  void Run(const ScriptStatement& statement) {
    if (echoes_) WriteOutput(fmt::format("{}\n", absl::StripAsciiWhitespace(statement.text)));
    const Stopwatch stopwatch;
    const Result result = Execute(statement);
    const bool adds_header = wants_header_ && format_ == OutputFormat::kTsv;
    std::string summary = "OK";
    if (result.rows_affected) summary = CountOf(*result.rows_affected, "row") + " written";
    if (!result.columns.empty()) {
      summary =
          CountOf(PrintResult(result, adds_header ? OutputFormat::kTsvWithHeader : format_), "row");
    }
    for (const std::string& notice : result.notices) WriteMessage(notice);
    if (timed_ && !silent_) WriteMessage(fmt::format("{} ({})", summary, stopwatch.Elapsed()));
  }

  // Follows the one setting that is the shell's to heed.
  Result Execute(const ScriptStatement& statement) {
    Result result = shell_->Execute(statement.text, statement.origin, {});
    const auto setting = TextAfter("set", statement.text);
    if (result.columns.empty() && ((setting && absl::StrContains(*setting, kHeaderSetting)) ||
                                   (wants_header_ && TextAfter("reset", statement.text)))) {
      const Result answer = shell_->Execute(fmt::format("SET {}", kHeaderSetting), {}, {});
      while (const std::optional<Batch> rows = answer.Next()) {
        wants_header_ =
            absl::EndsWithIgnoreCase(rows->columns[0].values<std::string_view>()[0], "=true");
      }
    }
    return result;
  }

  const std::unique_ptr<SqlShell> shell_;
  StatementSplitter splitter_;
  std::vector<SourcedFile> sourced_;  // The innermost is last.
  const OutputFormat format_;
  const bool silent_;
  const bool echoes_;
  const bool timed_ = format_ == OutputFormat::kTable || ::isatty(STDOUT_FILENO) != 0;
  bool wants_header_ = false;
};

}  // namespace

std::unique_ptr<Interpreter> MakeSqlInterpreter(Workbench& workbench, const SqlOptions& options) {
  return std::make_unique<SqlInterpreter>(workbench, options);
}

}  // namespace colonnade
