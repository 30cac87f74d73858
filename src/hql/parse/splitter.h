#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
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
  // Takes whole lines. Throws kLimit for a statement over 128 MiB.
  void Feed(std::string_view text);
  // The last statement then needs no `;`.
  void Finish();

  // Returns nothing if more input is needed.
  std::optional<ScriptItem> Next();
  // Whether a statement has begun and not ended.
  bool unfinished() const { return !statement_.empty(); }

 private:
  std::string_view RestOfLine() const;
  void Skip(size_t bytes);
  void Take();
  bool TakeCommand();
  ScriptItem TakeStatement();

  std::deque<ScriptItem> ready_;
  std::string_view rest_;  // Of the text being fed.
  TextPosition position_;

  std::string statement_;
  TextPosition origin_;
  char closer_ = 0;  // Of the open string or regular expression.
  bool escaped_ = false;
  char last_mark_ = 0;  // The last byte taken that is not blank.
  int64_t open_parentheses_ = 0;
};

}  // namespace colonnade::hql
