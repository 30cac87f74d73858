#include "tablespace/query/direct/tokens.h"

#include <absl/strings/ascii.h>

namespace colonnade::tablespace {
namespace {

constexpr size_t kMaxTokens = 4096;

bool IsWordByte(char byte) {
  return absl::ascii_isalnum(byte) || byte == '_' || byte == '$' || !absl::ascii_isascii(byte);
}

size_t SkipWord(std::string_view text, size_t at) {
  while (at < text.size() && IsWordByte(text[at])) ++at;
  return at;
}

// Returns 0 if the quotes are not closed.
size_t QuotedLength(std::string_view text) {
  for (size_t at = 1; at < text.size() && text[at] != '\0'; ++at) {
    if (text[at] != text.front()) continue;
    ++at;
    if (at == text.size() || text[at] != text.front()) return at;
  }
  return 0;
}

// Its text is empty if there is none.
Token FirstToken(std::string_view text) {
  using Kind = Token::Kind;
  const char next = text.size() > 1 ? text[1] : '\0';
  switch (text.front()) {
    case '\'':
      return {Kind::kString, text.substr(0, QuotedLength(text))};
    case '"':
    case '`':
      return {Kind::kQuotedName, text.substr(0, QuotedLength(text))};
    case '?':
    case ':':
    case '@':
    case '$':
      return {Kind::kParameter, text.substr(0, SkipWord(text, 1))};
    case '<':
      return {Kind::kSymbol, text.substr(0, next == '=' || next == '>' ? 2 : 1)};
    case '=':
    case '>':
    case '!':
      return {Kind::kSymbol, text.substr(0, next == '=' ? 2 : 1)};
    case '(':
    case ')':
    case '*':
    case ',':
    case '-':
    case '.':
    case ';':
      return {Kind::kSymbol, text.substr(0, 1)};
    default:
      break;
  }
  const size_t end = SkipWord(text, 0);
  if (!absl::ascii_isdigit(text.front())) return {Kind::kWord, text.substr(0, end)};
  // Any letters stay in the number, which then fails to parse.
  const bool has_point = end < text.size() && text[end] == '.';
  return {Kind::kNumber, text.substr(0, has_point ? SkipWord(text, end + 1) : end)};
}

}  // namespace

bool Tokenize(std::string_view sql, Tokens& tokens) {
  while (!sql.empty()) {
    const char first = sql.front();
    if (first == ' ' || first == '\n' || first == '\t' || first == '\r') {
      sql.remove_prefix(1);
      continue;
    }
    const Token token = FirstToken(sql);
    if (token.text.empty() || tokens.size() == kMaxTokens) return false;
    tokens.push_back(token);
    sql.remove_prefix(token.text.size());
  }
  tokens.emplace_back();
  return true;
}

}  // namespace colonnade::tablespace
