#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sql/parse/position.h"

namespace colonnade::hbase {

struct Token {
  enum class Kind : uint8_t {
    kWord,
    kString,
    kNumber,
    kPunctuation,
    kError,  // `text` says what is wrong. The parser reports it, once earlier commands have run.
    kEnd,
  };

  bool HasTypographicQuote() const;

  Kind kind;
  std::string text;
  TextPosition position;
};

// Cuts a script into commands of tokens. As in Ruby, a command ends at `;`, or at the end of a line
// unless a string or bracket is open or the line ends in `,`, `=>` or a backslash.
class Lexer {
 public:
  // Takes whole lines, with their newlines. Throws kLimit.
  void Feed(std::string_view text);
  void Finish();

  // Takes the next whole command. Its last token is kEnd.
  std::optional<std::vector<Token>> Next();
  bool unfinished() const { return !tokens_.empty(); }

 private:
  void LexToken();
  void LexStringRest();
  void LexEscape(std::string& out);
  void LexNumber();
  void LexOther();
  void EndLine();
  void EndCommand();
  // Gives up on the command and on the rest of the line.
  void Abandon(std::string cause);

  std::string_view Take(size_t count);
  std::string_view TakeWhile(bool (*accepts)(unsigned char), size_t most = std::string_view::npos);

  std::string_view rest_;  // Of the text being fed.
  TextPosition position_;
  char open_quote_ = 0;  // If the last token is a string that is still open.
  int open_brackets_ = 0;
  size_t command_bytes_ = 0;
  std::vector<Token> tokens_;
  std::deque<std::vector<Token>> ready_;
};

}  // namespace colonnade::hbase
