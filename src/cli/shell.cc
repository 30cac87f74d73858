#include "cli/shell.h"

#include <unistd.h>

#include <array>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/cancel.h"
#include "base/error.h"
#include "base/file.h"
#include "cli/line_editor.h"
#include "cli/terminal.h"
#include "sql/parse/script_limits.h"

namespace colonnade {
namespace {

// Runs every whole command that has been fed. Returns false if one asks to quit.
bool RunReady(Interpreter& interpreter) {
  CancelToken interrupted;
  const InterruptScope scope([&] {
    interrupted.Cancel();
    interpreter.Cancel();
  });
  while (true) {
    const Interpreter::Step step = interpreter.RunNext();
    if (step == Interpreter::Step::kQuit) return false;
    // A command may finish before it notices. Those after it must still not run.
    interrupted.ThrowIfCancelled();
    if (step == Interpreter::Step::kNeedsInput) return true;
  }
}

// As std::getline, but throws kLimit for a line that is longer than a statement may be.
bool ReadScriptLine(std::istream& script, std::string& line) {
  line.clear();
  std::array<char, 4096> piece;
  while (true) {
    script.getline(piece.data(), piece.size());
    // The count includes the newline, if that was reached.
    line.append(piece.data(), script.gcount() - (script.good() ? 1 : 0));
    CheckStatementBytes(line.size());
    if (script.good()) return true;
    if (script.bad() || script.eof()) return !script.bad() && !line.empty();
    script.clear();
  }
}

void RunScript(Interpreter& interpreter, std::istream& script, const std::filesystem::path& name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  bool first = true;
  for (std::string line; ReadScriptLine(script, line); first = false) {
    if (first && line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
    line += '\n';
    interpreter.Feed(line);
    if (!RunReady(interpreter)) return;
  }
  if (script.bad()) FailWithErrno("read", name);
  interpreter.EndInput();
  RunReady(interpreter);
}

void RunAtPrompt(Interpreter& interpreter) {
  std::string command;
  LineEditor editor(interpreter.name(), [&](Typed typed) {
    typed.before.insert(0, command);
    return Complete(typed.before, interpreter.WordsFor(typed));
  });
  while (true) {
    std::string prompt = interpreter.Prompt();
    if (!command.empty()) prompt = fmt::format("{:>{}}", "...", prompt.size());
    const LineEditor::Outcome outcome = editor.Read(prompt + "> ");
    if (outcome == LineEditor::Outcome::kEnd) return;
    if (outcome == LineEditor::Outcome::kLine) {
      command += editor.line();
      interpreter.Feed(editor.line());
      if (!interpreter.unfinished()) editor.Remember(command);
      try {
        if (!RunReady(interpreter)) return;
        if (interpreter.unfinished()) continue;
      } catch (const Error& error) {
        ReportError(error);
      }
    }
    interpreter.DiscardInput();
    command.clear();
  }
}

}  // namespace

bool ScriptSource::prompts() const { return !text && !file && ::isatty(STDIN_FILENO) != 0; }

void RunShell(Interpreter& interpreter, const ScriptSource& source) {
  if (source.text) {
    std::istringstream script(*source.text);
    RunScript(interpreter, script, "the script");
  } else if (source.file) {
    std::ifstream script(*source.file);
    if (!script) FailWithErrno("open", *source.file);
    RunScript(interpreter, script, *source.file);
  } else if (source.prompts()) {
    RunAtPrompt(interpreter);
  } else {
    std::ios::sync_with_stdio(false);
    RunScript(interpreter, std::cin, "standard input");
  }
}

void ReportError(const std::exception& error) {
  WriteMessage(fmt::format("ERROR: {}", error.what()));
}

}  // namespace colonnade
