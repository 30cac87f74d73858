#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sql/parse/position.h"

namespace colonnade::hql {

// A statement, or one of the shell's commands.
struct ScriptItem {
  enum class Kind : uint8_t { kStatement, kHelp, kClear, kPrint, kQuit, kSource, kSystem };

  Kind kind = Kind::kStatement;
  // A statement without its `;` and comments, or a command's argument. For kPrint, the unfinished
  // statement.
  std::string text;
  TextPosition origin;
};

// Cuts a script into items as its lines arrive, in linear time.
class Splitter {
 public:
  // Takes whole lines.
  void Feed(std::string_view text);
  // The last statement then needs no `;`.
  void Finish() { finished_ = true; }

  // Returns nothing if more input is needed. Throws kLimit for a statement over 128 MiB.
  std::optional<ScriptItem> Next();
  // Whether a statement has begun and not ended in the text that Next has seen.
  bool unfinished() const { return !statement_.empty(); }

 private:
  std::string_view RestOfLine() const;
  void Skip(size_t bytes);
  void Take();
  std::optional<ScriptItem> TakeCommand();
  ScriptItem TakeStatement();

  std::string input_;
  size_t next_ = 0;  // In input_.
  TextPosition position_;
  bool finished_ = false;

  std::string statement_;
  TextPosition origin_;
  char closer_ = 0;  // Of the open string or regular expression.
  bool escaped_ = false;
  char last_mark_ = 0;  // The last byte taken that is not blank.
  int64_t open_parentheses_ = 0;
};

}  // namespace colonnade::hql
