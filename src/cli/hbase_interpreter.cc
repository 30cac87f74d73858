#include "cli/hbase_interpreter.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "cli/terminal.h"
#include "hbase_shell/command_table.h"
#include "hbase_shell/lexer.h"
#include "hbase_shell/parser.h"

namespace colonnade {
namespace {

class HBaseInterpreter final : public Interpreter {
 public:
  explicit HBaseInterpreter(Instance& database) : warehouse_(database.warehouse()) {}

  std::string_view name() const override { return "hbase"; }
  std::string Prompt() const override { return "hbase"; }

  void Feed(std::string_view text) override { lexer_.Feed(text); }
  void EndInput() override { lexer_.Finish(); }
  bool unfinished() const override { return lexer_.unfinished(); }
  void DiscardInput() override { lexer_ = {}; }

  Step RunNext() override {
    const std::optional<std::vector<hbase::Token>> tokens = lexer_.Next();
    if (!tokens) return Step::kNeedsInput;
    try {
      return Run(hbase::ParseCommand(*tokens));
    } catch (const Error& error) {
      // Inside a string they are valid text, so they show only as some other error.
      if (std::ranges::none_of(*tokens, &hbase::Token::HasTypographicQuote)) throw;
      Fail(error.code(),
           "{}\nThe command has typographic quotes (‘ ’ “ ”), as web pages and word processors "
           "write them. Type ' or \" instead.",
           error.what());
    }
  }

  void Cancel() override { cancel_.Cancel(); }

 private:
  Step Run(const hbase::Command& command) {
    if (command.name == "exit" || command.name == "quit") return Step::kQuit;
    cancel_.Reset();
    const hbase::Console console{WriteOutput, WriteMessage, TerminalWidth(STDOUT_FILENO)};
    hbase::RunCommand(command, warehouse_, console, cancel_);
    return Step::kRan;
  }

  Warehouse& warehouse_;
  hbase::Lexer lexer_;
  CancelToken cancel_;
};

}  // namespace

std::unique_ptr<Interpreter> MakeHBaseInterpreter(Instance& database) {
  return std::make_unique<HBaseInterpreter>(database);
}

}  // namespace colonnade
