#include "cli/hbase_interpreter.h"

#include <unistd.h>

#include "cli/terminal.h"

namespace colonnade {
namespace {

class HBaseInterpreter final : public Interpreter {
 public:
  HBaseInterpreter(Workbench& workbench, const hbase::Settings& settings)
      : shell_(workbench.OpenHBase(settings)) {}

  std::string_view name() const override { return "hbase"; }
  std::string Prompt() const override { return "hbase"; }

  Vocabulary WordsFor(const Typed& typed) const override { return shell_->WordsFor(typed); }

  void Feed(std::string_view text) override { lexer_.Feed(text); }
  void EndInput() override { lexer_.Finish(); }
  bool unfinished() const override { return lexer_.unfinished(); }
  void DiscardInput() override { lexer_ = {}; }

  Step RunNext() override {
    const std::optional<std::vector<hbase::Token>> tokens = lexer_.Next();
    if (!tokens) return Step::kNeedsInput;
    const hbase::Console console{WriteOutput, WriteMessage, TerminalWidth(STDOUT_FILENO)};
    return shell_->Run(*tokens, console) ? Step::kRan : Step::kQuit;
  }

  void Cancel() override { shell_->Cancel(); }

 private:
  const std::unique_ptr<HBaseShell> shell_;
  hbase::Lexer lexer_;
};

}  // namespace

std::unique_ptr<Interpreter> MakeHBaseInterpreter(Workbench& workbench,
                                                  const hbase::Settings& settings) {
  return std::make_unique<HBaseInterpreter>(workbench, settings);
}

}  // namespace colonnade
