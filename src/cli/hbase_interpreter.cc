#include "cli/hbase_interpreter.h"

#include <unistd.h>

#include "cli/terminal.h"
#include "hbase_shell/command_table.h"
#include "hbase_shell/lexer.h"
#include "hbase_shell/parser.h"

namespace colonnade {
namespace {

class HBaseInterpreter final : public Interpreter {
 public:
  explicit HBaseInterpreter(Database& database) : warehouse_(database.warehouse()) {}

  std::string_view name() const override { return "hbase"; }
  std::string Prompt() const override { return "hbase"; }

  void Feed(std::string_view text) override { lexer_.Feed(text); }
  void EndInput() override { lexer_.Finish(); }
  bool unfinished() const override { return lexer_.unfinished(); }
  void DiscardInput() override { lexer_ = {}; }

  Step RunNext() override {
    const std::optional<std::vector<hbase::Token>> tokens = lexer_.Next();
    if (!tokens) return Step::kNeedsInput;
    const hbase::Command command = hbase::ParseCommand(*tokens);
    if (command.name == "exit" || command.name == "quit") return Step::kQuit;
    cancel_.Reset();
    hbase::RunCommand(command, warehouse_,
                      {WriteOutput, WriteMessage, TerminalWidth(STDOUT_FILENO)}, cancel_);
    return Step::kRan;
  }

  void Cancel() override { cancel_.Cancel(); }

 private:
  Warehouse& warehouse_;
  hbase::Lexer lexer_;
  CancelToken cancel_;
};

}  // namespace

std::unique_ptr<Interpreter> MakeHBaseInterpreter(Database& database) {
  return std::make_unique<HBaseInterpreter>(database);
}

}  // namespace colonnade
