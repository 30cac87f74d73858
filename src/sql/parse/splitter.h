#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "sql/parse/position.h"

namespace colonnade {

struct ScriptStatement {
  std::string text;  // From its first word, without the `;`.
  TextPosition origin;
};

// Cuts a script into statements at each `;` outside quotes and comments, dropping empty ones.
// The script may arrive in pieces of any size, and each byte is looked at once.
class StatementSplitter {
 public:
  // Lines must come with their newlines. Throws kLimit.
  void Feed(std::string_view text);
  // Ends the script. What follows the last `;` becomes a statement too.
  void Finish();

  // Takes the next whole statement, if there is one.
  std::optional<ScriptStatement> Next();
  // Whether a statement or a comment has begun and not ended, so that a shell should ask for more.
  bool unfinished() const { return !current_.text.empty() || state_ != State::kCode; }

 private:
  enum class State : uint8_t {
    kCode,
    kAfterDash,
    kAfterSlash,
    kLineComment,
    kBlockComment,
    kBlockCommentAfterStar,
    kQuoted,
    kQuotedAfterBackslash,
  };

  void Step(char byte);
  void StepInCode(char byte);
  void Keep(char byte, TextPosition position);
  // A `-` or `/` is held back until the next byte shows whether it opens a comment.
  void KeepHeldByte();
  void EndStatement();

  State state_ = State::kCode;
  char quote_ = 0;
  TextPosition position_;
  TextPosition held_position_;
  ScriptStatement current_;
  std::deque<ScriptStatement> ready_;
};

}  // namespace colonnade
