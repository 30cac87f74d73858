#pragma once

#include <cstdint>
#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "cli/completion.h"

namespace colonnade {

// One shell's language: it gathers text into commands, runs them and prints their results.
class Interpreter {
 public:
  enum class Step : uint8_t { kRan, kNeedsInput, kQuit };

  virtual ~Interpreter() = default;

  // Names the history file.
  virtual std::string_view name() const = 0;
  // Without its closing "> ".
  virtual std::string Prompt() const = 0;
  // What Tab may complete.
  virtual Vocabulary WordsFor(const Typed& typed) const = 0;

  // Takes whole lines, with their newlines.
  virtual void Feed(std::string_view text) = 0;
  virtual void EndInput() = 0;
  // Whether a command has begun and not ended.
  virtual bool unfinished() const = 0;
  // Forgets the text not yet run, and counts lines from 1 again.
  virtual void DiscardInput() = 0;

  // Runs the next whole command. Throws what it throws.
  virtual Step RunNext() = 0;
  // Called from a signal handler.
  virtual void Cancel() = 0;
};

// With neither, commands come from standard input.
struct ScriptSource {
  // Whether they come from someone at a terminal.
  bool prompts() const;

  std::optional<std::string> text;
  std::optional<std::filesystem::path> file;
};

// Runs a script until it ends or throws its first error. At a terminal it prompts instead, and
// carries on after errors.
void RunShell(Interpreter& interpreter, const ScriptSource& source);

// Tells the user of an error on standard error.
void ReportError(const std::exception& error);

}  // namespace colonnade
