#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "cli/completion.h"

struct editline;
struct history;

namespace colonnade {

// Reads lines from the terminal, with Emacs keys, completion and a history that outlives the
// process. Prompts go to standard error.
class LineEditor {
 public:
  enum class Outcome : uint8_t { kLine, kInterrupted, kEnd };

  using Completer = std::function<Completion(Typed line)>;

  // `name` picks the history file, ~/.colonnade_NAME_history.
  LineEditor(std::string_view name, Completer complete);

  Outcome Read(std::string prompt);
  // The line last read, with its newline.
  const std::string& line() const { return line_; }

  // Adds a whole command, which may span lines, to the history.
  void Remember(std::string_view command);

 private:
  static char* PromptOf(editline* editor);
  static unsigned char OnTab(editline* editor, int key);

  Completer complete_;
  std::filesystem::path history_path_;
  std::unique_ptr<struct history, void (*)(struct history*)> history_;
  std::unique_ptr<editline, void (*)(editline*)> editor_;
  std::string prompt_;
  std::string line_;
};

}  // namespace colonnade
