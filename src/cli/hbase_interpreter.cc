#include "cli/hbase_interpreter.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "cli/terminal.h"
#include "filters/filter_parser.h"
#include "hbase_shell/command_table.h"
#include "hbase_shell/lexer.h"
#include "hbase_shell/shell_session.h"
#include "tables/catalog.h"

namespace colonnade {
namespace {

class HBaseInterpreter final : public Interpreter {
 public:
  HBaseInterpreter(Instance& database, const hbase::Settings& settings)
      : warehouse_(database.warehouse()), session_(warehouse_, Access(), settings) {}

  std::string_view name() const override { return "hbase"; }
  std::string Prompt() const override { return "hbase"; }

  Vocabulary WordsFor(const Typed& typed) const override {
    const std::string_view before = typed.before;
    const std::string_view command =
        absl::StripLeadingAsciiWhitespace(before.substr(before.rfind(';') + 1));
    if (command.find_first_of(" '\"(") == std::string_view::npos || command.starts_with("help")) {
      return {.names = hbase::CommandNames()};
    }
    const auto quotes = std::ranges::count(command, '\'') + std::ranges::count(command, '"');
    if (quotes == 1) return {.names = FirstArguments(command)};
    const bool in_filter = std::ranges::count(command, '"') % 2 == 1;
    if (quotes % 2 == 0 && !in_filter) {
      return {.names = command.find_first_of("'\"") == std::string_view::npos &&
                               absl::StrContains(command, '=')
                           ? hbase::CommandNames()
                           : hbase::OptionNames()};
    }
    Vocabulary vocabulary;
    for (const TableName& table : AllTables()) {
      if (!typed.Mentions(WideTableLabel(table))) continue;
      if (const auto open = warehouse_.FindWideTable(table)) vocabulary.AddColumnsOf(*open);
    }
    if (typed.Mentions("FILTER")) {
      for (const std::string& usage : FilterUsages()) {
        vocabulary.names.push_back(usage.substr(0, usage.find('(') + 1));
      }
    }
    return vocabulary;
  }

  void Feed(std::string_view text) override { lexer_.Feed(text); }
  void EndInput() override { lexer_.Finish(); }
  bool unfinished() const override { return lexer_.unfinished(); }
  void DiscardInput() override { lexer_ = {}; }

  Step RunNext() override {
    const std::optional<std::vector<hbase::Token>> tokens = lexer_.Next();
    if (!tokens) return Step::kNeedsInput;
    cancel_.Reset();
    const hbase::Console console{WriteOutput, WriteMessage, TerminalWidth(STDOUT_FILENO)};
    return session_.Run(*tokens, console, cancel_) ? Step::kRan : Step::kQuit;
  }

  void Cancel() override { cancel_.Cancel(); }

 private:
  std::vector<TableName> AllTables() const {
    std::vector<TableName> tables;
    for (const std::string& database : warehouse_.ListDatabases()) {
      for (const std::string& table : warehouse_.ListWideTables(database)) {
        tables.push_back({database, table});
      }
    }
    return tables;
  }

  std::vector<std::string> FirstArguments(std::string_view command) const {
    command = command.substr(0, command.find_first_of("'\""));
    if (absl::StrContains(command, "_namespace")) return warehouse_.ListDatabases();
    std::vector<std::string> names;
    if (absl::StrContains(command, "_snapshot")) {
      std::ranges::transform(warehouse_.admin().ListSnapshots(), std::back_inserter(names),
                             &SnapshotInfo::name);
    } else {
      std::ranges::transform(AllTables(), std::back_inserter(names), WideTableLabel);
    }
    return names;
  }

  Warehouse& warehouse_;
  hbase::ShellSession session_;
  hbase::Lexer lexer_;
  CancelToken cancel_;
};

}  // namespace

std::unique_ptr<Interpreter> MakeHBaseInterpreter(Instance& database,
                                                  const hbase::Settings& settings) {
  return std::make_unique<HBaseInterpreter>(database, settings);
}

}  // namespace colonnade
