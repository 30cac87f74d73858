#include "hbase_shell/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "absl/strings/ascii.h"
#include "sql/parse/script_limits.h"
#include "types/utf8.h"

namespace colonnade::hbase {
namespace {

using Kind = Token::Kind;

constexpr std::array<std::string_view, 4> kTypographicQuotes = {"‘", "’", "“", "”"};

// A token takes far more memory than its text.
constexpr size_t kMaxTokens = 1'000'000;

bool IsWordByte(unsigned char byte) { return absl::ascii_isalnum(byte) || byte == '_'; }
bool IsOctalDigit(unsigned char byte) { return byte >= '0' && byte <= '7'; }
bool IsNotNewline(unsigned char byte) { return byte != '\n'; }

char ByteOf(std::string_view digits, int base) {
  unsigned code = 0;
  std::from_chars(digits.begin(), digits.end(), code, base);
  return static_cast<char>(code);
}

}  // namespace

bool Token::HasTypographicQuote() const {
  return std::ranges::any_of(kTypographicQuotes, [&](std::string_view quote) {
    return text.find(quote) != std::string::npos;
  });
}

void Lexer::Feed(std::string_view text) {
  rest_ = text;
  while (!rest_.empty()) {
    if (open_quote_ != 0) {
      LexStringRest();
    } else {
      LexToken();
    }
    if (tokens_.size() > kMaxTokens || command_bytes_ > kMaxStatementBytes) {
      Fail(ErrorCode::kLimit, "line {}: a command may have at most {} values and marks, in {} MiB",
           position_.line, kMaxTokens, kMaxStatementBytes >> 20);
    }
  }
  // Such a string was surely meant to be closed, so waiting for more lines would only confuse.
  if (open_quote_ != 0 && tokens_.back().position.line + 1 == position_.line &&
      std::ranges::any_of(tokens_, &Token::HasTypographicQuote)) {
    Finish();
  }
}

void Lexer::Finish() {
  if (open_quote_ != 0) {
    tokens_.push_back({Kind::kError, "this string is never closed", tokens_.back().position});
  }
  EndCommand();
}

std::optional<std::vector<Token>> Lexer::Next() {
  if (ready_.empty()) return std::nullopt;
  std::vector<Token> command = std::move(ready_.front());
  ready_.pop_front();
  return command;
}

void Lexer::LexToken() {
  const char byte = rest_.front();
  const TextPosition start = position_;
  if (byte == '\n') {
    EndLine();
    Take(1);
  } else if (byte == ';') {
    EndCommand();
    Take(1);
  } else if (absl::ascii_isspace(byte)) {
    Take(1);
  } else if (byte == '#') {
    TakeWhile(IsNotNewline);
  } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
    Take(rest_.find('\n') + 1);
  } else if (byte == '\'' || byte == '"') {
    open_quote_ = Take(1).front();
    tokens_.push_back({Kind::kString, "", start});
  } else if (absl::ascii_isdigit(byte) || (byte == '-' && absl::ascii_isdigit(rest_[1]))) {
    LexNumber();
  } else if (IsWordByte(byte)) {
    tokens_.push_back({Kind::kWord, std::string(TakeWhile(IsWordByte)), start});
  } else {
    LexOther();
  }
}

void Lexer::LexOther() {
  const TextPosition start = position_;
  const std::string_view character = FirstChars(rest_, 1);
  if (std::ranges::count(kTypographicQuotes, character) > 0) {
    tokens_.push_back({Kind::kPunctuation, std::string(character), start});
    Abandon(fmt::format("unexpected {}", character));
    return;
  }
  if (character.find_first_of("[{(") == 0) ++open_brackets_;
  if (character.find_first_of("]})") == 0) --open_brackets_;
  const size_t length = rest_.starts_with("=>") ? 2 : character.size();
  tokens_.push_back({Kind::kPunctuation, std::string(Take(length)), start});
}

void Lexer::LexNumber() {
  const TextPosition start = position_;
  std::string text(Take(rest_.front() == '-' ? 1 : 0));
  const std::string_view digits = TakeWhile(IsWordByte);
  text += digits;
  if (rest_.starts_with('.') && absl::ascii_isdigit(rest_[1])) {
    text += Take(1);
    text += TakeWhile(IsWordByte);
  }
  std::erase(text, '_');
  // Ruby would read 010 as eight, which is seldom what a row key means.
  if (text.find_first_not_of("-.0123456789") != std::string::npos ||
      (digits.size() > 1 && digits.front() == '0')) {
    position_ = start;
    Abandon(fmt::format("{0} is not a plain decimal number. For text, write '{0}'", text));
    return;
  }
  tokens_.push_back({Kind::kNumber, std::move(text), start});
}

void Lexer::LexStringRest() {
  while (!rest_.empty() && open_quote_ != 0) {
    if (open_quote_ == '"' && rest_.starts_with("#{")) {
      Abandon("Ruby's #{...} is not supported. For that text, use single quotes");
      return;
    }
    const char byte = Take(1).front();
    if (byte == open_quote_) {
      open_quote_ = 0;
    } else if (byte == '\\') {
      LexEscape(tokens_.back().text);
    } else {
      tokens_.back().text += byte;
    }
  }
}

// A line ends in a newline, so a byte follows the backslash.
void Lexer::LexEscape(std::string& out) {
  constexpr std::string_view kLetters = "abefnrstv";
  constexpr std::string_view kMeanings = "\a\b\x1b\f\n\r \t\v";
  const char byte = rest_.front();
  if (open_quote_ == '\'') {
    out += byte == '\\' || byte == '\'' ? Take(1).front() : '\\';
  } else if (IsOctalDigit(byte)) {
    out += ByteOf(TakeWhile(IsOctalDigit, 3), 8);
  } else if (byte == 'x' && absl::ascii_isxdigit(rest_[1])) {
    Take(1);
    out += ByteOf(TakeWhile(absl::ascii_isxdigit, 2), 16);
  } else if (byte == 'x' || byte == 'u') {
    Abandon("write a byte as \\xNN, and any other character as itself");
  } else {
    Take(1);
    const size_t letter = kLetters.find(byte);
    if (byte != '\n') out += letter < kLetters.size() ? kMeanings[letter] : byte;
  }
}

void Lexer::EndLine() {
  if (tokens_.empty()) return;
  const Token& last = tokens_.back();
  const bool continues = last.kind == Kind::kPunctuation && (last.text == "," || last.text == "=>");
  if (open_brackets_ <= 0 && !continues) EndCommand();
}

void Lexer::EndCommand() {
  open_quote_ = 0;
  open_brackets_ = 0;
  command_bytes_ = 0;
  if (tokens_.empty()) return;
  CheckWaitingStatements(ready_.size() + 1);
  tokens_.push_back({Kind::kEnd, "", position_});
  ready_.push_back(std::exchange(tokens_, {}));
}

void Lexer::Abandon(std::string cause) {
  tokens_.push_back({Kind::kError, std::move(cause), position_});
  TakeWhile(IsNotNewline);
  EndCommand();
}

std::string_view Lexer::Take(size_t count) {
  const std::string_view taken = rest_.substr(0, count);
  for (const char byte : taken) position_.Advance(byte);
  rest_.remove_prefix(taken.size());
  if (!tokens_.empty()) command_bytes_ += taken.size();
  return taken;
}

std::string_view Lexer::TakeWhile(bool (*accepts)(unsigned char), size_t most) {
  const std::string_view window = rest_.substr(0, most);
  return Take(std::ranges::find_if_not(window, accepts) - window.begin());
}

}  // namespace colonnade::hbase
