#include "cli/hql_command.h"

#include <cstdlib>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "base/file.h"
#include "cli/hql_host.h"
#include "cli/terminal.h"
#include "hql/parse/fault.h"
#include "hql/parse/splitter.h"
#include "hql/statements/help.h"
#include "load/chunk_reader.h"

namespace colonnade {
namespace {

using hql::Fault;
using hql::ScriptItem;

constexpr int kFailed = 2;

bool ReadsInput(const ScriptSource& source) { return !source.text && !source.file; }

bool Prompts(const ScriptSource& source, const HqlOptions& options) {
  return source.prompts() && !options.batch && !options.test_mode && !options.no_prompt;
}

// For errors. It is empty where the user can see which statement failed.
std::string ScriptName(const ScriptSource& source, const HqlOptions& options) {
  if (source.file) return source.file->string();
  if (source.text) return source.text->find('\n') == std::string::npos ? "" : "the script";
  return Prompts(source, options) ? "" : "standard input";
}

class HqlInterpreter final : public Interpreter {
 public:
  HqlInterpreter(Workbench& workbench, const ScriptSource& source, const HqlOptions& options)
      : options_(options),
        prompts_(Prompts(source, options)),
        reads_input_(ReadsInput(source)),
        script_name_(ScriptName(source, options)),
        host_(options.silent || options.test_mode, reads_input_ && !source.prompts()),
        shell_(workbench.OpenHql(host_, {options.times_as_nanoseconds})) {
    if (options.initial_namespace) shell_->UseNamespace(*options.initial_namespace);
  }

  int status() const { return status_; }

  std::string_view name() const override { return "hql"; }
  std::string Prompt() const override { return "hypertable"; }
  Vocabulary WordsFor(const Typed& typed) const override { return shell_->WordsFor(typed); }

  void Feed(std::string_view text) override {
    if (reads_input_) Echo(absl::StripAsciiWhitespace(text));
    splitter_.Feed(text);
  }
  void EndInput() override { splitter_.Finish(); }
  bool unfinished() const override { return splitter_.unfinished(); }
  void DiscardInput() override { splitter_ = {}; }

  Step RunNext() override {
    const std::optional<ScriptItem> item = splitter_.Next();
    if (!item) return Step::kNeedsInput;
    cancel_.Reset();
    const Outcome outcome = RunReporting(*item, script_name_, 0);
    if (outcome == Outcome::kFailed && prompts_) {
      DiscardInput();
      return Step::kRan;
    }
    if (outcome == Outcome::kFailed) status_ = kFailed;
    return outcome == Outcome::kCarryOn ? Step::kRan : Step::kQuit;
  }

  void Cancel() override {
    cancel_.Cancel();
    shell_->Cancel();
  }

 private:
  enum class Outcome : uint8_t { kCarryOn, kFailed, kQuit };

  void Echo(std::string_view line) const {
    if (options_.test_mode) {
      if (line != "quit" && line != "quit;") WriteOutput(fmt::format("{}\n", line));
    } else if (options_.batch && !options_.silent) {
      WriteMessage(line);
    }
  }

  Outcome RunReporting(const ScriptItem& item, std::string_view script, int depth) {
    try {
      return Run(item, depth);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      WriteMessage(hql::DescribeError(error));
      if (options_.test_mode) return Outcome::kCarryOn;
      if (!script.empty()) {
        WriteMessage(fmt::format("  in the statement at line {} of {}", item.origin.line, script));
      }
      return Outcome::kFailed;
    }
  }

  Outcome Run(const ScriptItem& item, int depth) {
    switch (item.kind) {
      case ScriptItem::Kind::kStatement:
        if (shell_->Execute(item.text, item.origin) == hql::Session::Outcome::kDone) break;
        return Outcome::kQuit;
      case ScriptItem::Kind::kHelp:
        WriteOutput(hql::Help(item.text));
        break;
      case ScriptItem::Kind::kClear:
        break;
      case ScriptItem::Kind::kPrint:
        WriteOutput(item.text + '\n');
        break;
      case ScriptItem::Kind::kQuit:
        return Quit(item.text);
      case ScriptItem::Kind::kSource:
        return Source(item.text, depth + 1);
      case ScriptItem::Kind::kSystem:
        // Running the user's own command line is the point.
        if (std::system(item.text.c_str()) < 0) FailWithErrno("run", item.text);  // NOLINT
        break;
    }
    return Outcome::kCarryOn;
  }

  Outcome Quit(std::string_view argument) {
    constexpr uint32_t kMaxStatus = 255;
    uint32_t status = 0;
    if (!argument.empty() && (!absl::SimpleAtoi(argument, &status) || status > kMaxStatus)) {
      hql::Refuse(Fault::kBadCommand, "exit takes a status from 0 to {}", kMaxStatus);
    }
    status_ = static_cast<int>(status);
    return Outcome::kQuit;
  }

  Outcome Source(std::string path, int depth) {
    constexpr int kMaxDepth = 32;
    if (path.size() > 1 && (path.front() == '\'' || path.front() == '"') &&
        path.back() == path.front()) {
      path = path.substr(1, path.size() - 2);
    }
    if (path.empty()) hql::Refuse(Fault::kBadCommand, "source needs a file's name");
    if (depth > kMaxDepth) {
      hql::Refuse(Fault::kBadCommand, "source nests {} deep at most. Does {} run itself?",
                  kMaxDepth, path);
    }
    ChunkReader reader(host_.OpenInput(path));
    hql::Splitter splitter;
    for (bool at_end = false; !at_end;) {
      const std::optional<Chunk> chunk = reader.Next();
      at_end = !chunk;
      chunk ? splitter.Feed(chunk->text()) : splitter.Finish();
      while (const std::optional<ScriptItem> item = splitter.Next()) {
        cancel_.ThrowIfCancelled();
        const Outcome outcome = RunReporting(*item, path, depth);
        if (outcome != Outcome::kCarryOn) return outcome;
      }
    }
    return Outcome::kCarryOn;
  }

  const HqlOptions options_;
  const bool prompts_;
  const bool reads_input_;
  const std::string script_name_;
  ProcessHost host_;
  const std::unique_ptr<HqlShell> shell_;
  hql::Splitter splitter_;
  CancelToken cancel_;  // Stops a sourced file between its statements.
  int status_ = 0;
};

}  // namespace

int RunHql(Workbench& workbench, ScriptSource source, const HqlOptions& options) {
  try {
    HqlInterpreter interpreter(workbench, source, options);
    if (Prompts(source, options)) {
      WriteMessage(
          "Welcome to the HQL command interpreter.\n\n"
          "Type 'help;' or '\\h' for help. Type '\\c' to clear the buffer.\n");
    } else if (source.prompts()) {
      // As a file, a terminal gets no prompt.
      source.file = "/dev/stdin";
    }
    RunShell(interpreter, source);
    return interpreter.status();
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    // A script that cannot be read is no fault of a statement.
    const bool is_hql = dynamic_cast<const hql::HqlError*>(&error) != nullptr;
    WriteMessage(is_hql ? hql::DescribeError(error) : fmt::format("Error: {}", error.what()));
    return kFailed;
  }
}

}  // namespace colonnade
