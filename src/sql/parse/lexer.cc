#include "sql/parse/lexer.h"

#include <absl/strings/ascii.h>

#include <array>

#include "sql/parse/statement_error.h"

namespace colonnade {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

bool IsWordByte(unsigned char c) { return absl::ascii_isalnum(c) || c == '_'; }
bool IsUtf8Tail(char c) { return (c & 0xC0) == 0x80; }

char ByteAt(std::string_view text, size_t at) { return at < text.size() ? text[at] : '\0'; }

template <auto Test>
size_t SkipWhile(std::string_view text, size_t at) {
  while (at < text.size() && Test(text[at])) ++at;
  return at;
}

size_t SkipSpaceAndComments(std::string_view text, size_t at) {
  while (true) {
    at = SkipWhile<absl::ascii_isspace>(text, at);
    const char first = ByteAt(text, at);
    if (first != '-' && first != '/' && first != kByteOrderMark.front()) return at;
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("--")) {
      at = std::min(text.find('\n', at), text.size());
    } else if (rest.starts_with("/*")) {
      const size_t close = text.find("*/", at + 2);
      if (close == std::string_view::npos) {
        FailAt(at, ErrorCode::kInvalid, "This comment has no closing */");
      }
      at = close + 2;
    } else if (rest.starts_with(kByteOrderMark)) {
      at += kByteOrderMark.size();
    } else {
      return at;
    }
  }
}

size_t EndOfString(std::string_view text, size_t start) {
  for (size_t at = start + 1; at < text.size(); ++at) {
    if (text[at] == text[start]) return at + 1;
    if (text[at] == '\\') ++at;
  }
  FailAt(start, ErrorCode::kInvalid, "This string has no closing {}", text[start]);
}

size_t EndOfQuotedName(std::string_view text, size_t start) {
  for (size_t at = start + 1; at < text.size(); ++at) {
    if (text[at] != '`') continue;
    if (ByteAt(text, at + 1) != '`') return at + 1;
    ++at;
  }
  FailAt(start, ErrorCode::kInvalid, "This name has no closing `");
}

// A word may begin with digits too, as `2nd` does.
Token LexNumberOrWord(std::string_view text, size_t start) {
  size_t at = SkipWhile<absl::ascii_isdigit>(text, start);
  const bool has_point = ByteAt(text, at) == '.';
  if (has_point) at = SkipWhile<absl::ascii_isdigit>(text, at + 1);
  if (absl::ascii_tolower(ByteAt(text, at)) == 'e') {
    const char sign = ByteAt(text, at + 1);
    const size_t digits = at + (sign == '+' || sign == '-' ? 2 : 1);
    if (absl::ascii_isdigit(ByteAt(text, digits)))
      at = SkipWhile<absl::ascii_isdigit>(text, digits);
  }
  const size_t end = SkipWhile<IsWordByte>(text, at);
  const std::string_view suffix = text.substr(at, end - at);
  const std::string_view whole = text.substr(start, end - start);
  if (suffix.empty() || SameName(suffix, "bd") ||
      (suffix.size() == 1 && std::string_view("ysldf").find(absl::ascii_tolower(suffix[0])) < 5)) {
    return {Token::Kind::kNumber, start, whole};
  }
  if (!std::ranges::all_of(whole, IsWordByte)) {
    FailAt(start, ErrorCode::kInvalid, "'{:.40}' is not a number", whole);
  }
  return {Token::Kind::kWord, start, whole};
}

[[noreturn]] void FailOnCharacter(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  for (const std::string_view quote : {"‘", "’", "“", "”"}) {
    if (rest.starts_with(quote)) {
      FailAt(at, ErrorCode::kInvalid, "{} is a typographic quote. Write a plain ' or \" instead",
             quote);
    }
  }
  if (rest.starts_with(kNoBreakSpace)) {
    FailAt(at, ErrorCode::kInvalid, "This is a no-break space. Write a plain space instead");
  }
  if (const size_t close = rest.find('}'); rest.starts_with("${") && close < rest.size()) {
    FailAt(at, ErrorCode::kNotFound, "The variable {:.80} is not set. Use SET hivevar:name=value",
           rest.substr(0, close + 1));
  }
  const size_t end = SkipWhile<IsUtf8Tail>(rest, 1);
  FailAt(at, ErrorCode::kInvalid,
         "Unexpected character {:?}. Put backticks round a name that has it",
         rest.substr(0, std::min<size_t>(end, 4)));
}

size_t SymbolLength(std::string_view text, size_t at) {
  static constexpr std::array<std::string_view, 7> kLong = {"<=>", "<=", ">=", "<>",
                                                            "!=",  "==", "||"};
  for (const std::string_view symbol : kLong) {
    if (text.substr(at).starts_with(symbol)) return symbol.size();
  }
  if (std::string_view(".;:+-*/%&|^~!=<>[]?").find(text[at]) == std::string_view::npos) {
    FailOnCharacter(text, at);
  }
  return 1;
}

}  // namespace

Token Lex(std::string_view text, size_t offset) {
  const size_t start = SkipSpaceAndComments(text, offset);
  const auto up_to = [&](Token::Kind kind, size_t end) {
    return Token{kind, start, text.substr(start, end - start)};
  };
  if (start == text.size()) return {Token::Kind::kEnd, offset, {}};
  const char first = text[start];
  if (first == ',' || first == '(' || first == ')') return up_to(Token::Kind::kSymbol, start + 1);
  if (first == '\'' || first == '"') return up_to(Token::Kind::kString, EndOfString(text, start));
  if (first == '`') return up_to(Token::Kind::kQuotedName, EndOfQuotedName(text, start));
  const bool follows_name = start > 0 && (IsWordByte(text[start - 1]) || text[start - 1] == '`');
  if (absl::ascii_isdigit(first) ||
      (first == '.' && absl::ascii_isdigit(ByteAt(text, start + 1)) && !follows_name)) {
    return LexNumberOrWord(text, start);
  }
  if (IsWordByte(first)) return up_to(Token::Kind::kWord, SkipWhile<IsWordByte>(text, start));
  return up_to(Token::Kind::kSymbol, start + SymbolLength(text, start));
}

}  // namespace colonnade
