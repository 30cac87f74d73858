#include "sql/parse/token_cursor.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "sql/parse/literals.h"
#include "sql/parse/statement_error.h"

namespace colonnade {
namespace {

constexpr size_t kMaxNameBytes = 767;

// Fewer than Hive reserves: only those that would make the grammar ambiguous.
constexpr auto kReserved = std::to_array<std::string_view>(
    {"all",    "and",    "as",        "between", "by",    "case",  "cross",   "distinct", "else",
     "end",    "except", "exists",    "false",   "from",  "full",  "group",   "having",   "in",
     "inner",  "insert", "intersect", "into",    "is",    "join",  "lateral", "left",     "like",
     "not",    "null",   "on",        "or",      "order", "outer", "regexp",  "right",    "rlike",
     "select", "table",  "then",      "true",    "union", "using", "when",    "where",    "with"});

bool IsReserved(std::string_view word) {
  return std::ranges::any_of(kReserved, [&](auto reserved) { return SameName(word, reserved); });
}

}  // namespace

TokenCursor::Nesting::Nesting(TokenCursor& cursor) : cursor_(cursor) {
  if (++cursor.depth_ > kMaxNesting) {
    FailAt(cursor.offset(), ErrorCode::kLimit, "The statement nests more than {} levels deep",
           kMaxNesting);
  }
}

std::string_view TokenCursor::TakeRawRest() {
  const std::string_view rest = text_.substr(token_.end());
  token_ = Lex(text_, text_.size());
  return rest;
}

bool TokenCursor::IsAny(Words words) const {
  return std::ranges::any_of(words, [&](std::string_view word) { return Is(word); });
}

bool TokenCursor::IsPhrase(Words words) const { return TokenCursor(*this).AcceptPhrase(words); }

bool TokenCursor::IsName() const {
  return Is(Token::Kind::kQuotedName) || (Is(Token::Kind::kWord) && !IsReserved(token_.text));
}

bool TokenCursor::AcceptAny(Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return Accept(word); });
}

bool TokenCursor::AcceptPhrase(Words words) {
  const Token start = token_;
  if (std::ranges::all_of(words, [&](std::string_view word) { return Accept(word); })) return true;
  token_ = start;
  return false;
}

void TokenCursor::Expect(std::string_view word) {
  if (!Accept(word)) FailExpected(word.size() == 1 ? fmt::format("'{}'", word) : UpperName(word));
}

ast::Name TokenCursor::ExpectName(std::string_view what) {
  if (Is(Token::Kind::kWord) && !IsName()) {
    FailAt(offset(), ErrorCode::kInvalid,
           "Expected {}, but found the keyword {}. As a name it needs backticks", what,
           UpperName(token_.text));
  }
  return ExpectAnyName(what);
}

ast::Name TokenCursor::ExpectAnyName(std::string_view what) {
  const bool quoted = Is(Token::Kind::kQuotedName);
  if ((!quoted && !Is(Token::Kind::kWord)) || Is("``")) FailExpected(what);
  const Token token = Take();
  ast::Name name{.offset = token.offset};
  const std::string_view text = quoted ? token.text.substr(1, token.text.size() - 2) : token.text;
  for (size_t i = 0; i < text.size(); i += text[i] == '`' ? 2 : 1)
    name.text += absl::ascii_tolower(text[i]);
  if (name.text.size() > kMaxNameBytes) {
    FailAt(token.offset, ErrorCode::kLimit, "A name may have at most {} bytes", kMaxNameBytes);
  }
  return name;
}

ast::TableName TokenCursor::ExpectTableName() {
  ast::Name first = ExpectName("a table name");
  if (Accept(".")) return {std::move(first), ExpectAnyName("a table name")};
  // Hive reads `db.table` in one pair of backticks as two names.
  if (const size_t dot = first.text.find('.'); dot > 0 && dot < first.text.size() - 1) {
    return {{first.text.substr(0, dot), first.offset}, {first.text.substr(dot + 1), first.offset}};
  }
  return {{.offset = first.offset}, first};
}

std::vector<ast::Name> TokenCursor::ExpectColumnNames() {
  std::vector<ast::Name> names;
  Expect("(");
  do {
    names.push_back(ExpectName("a column name"));
  } while (Accept(","));
  Expect(")");
  return names;
}

ast::Name TokenCursor::AcceptAlias() {
  if (Accept("as")) return ExpectName("an alias");
  const bool starts_clause = IsAny({"limit", "minus", "qualify", "tablesample", "window"}) ||
                             IsPhrase({"natural", "join"}) ||
                             (IsAny({"sort", "cluster", "distribute"}) && Peek().Is("by"));
  return IsName() && !starts_clause ? ExpectName("an alias") : ast::Name{.offset = offset()};
}

ast::Expr TokenCursor::TakeParameter() {
  if (parameters_taken_ >= parameters_.size() && allows_unbound_) {
    ++parameters_taken_;
    return ParameterLiteral(nullptr, Take().offset);
  }
  if (parameters_taken_ == parameters_.size()) {
    FailAt(offset(), ErrorCode::kInvalid, "This ? needs parameter {}, which was not given",
           parameters_taken_ + 1);
  }
  return ParameterLiteral(parameters_[parameters_taken_++], Take().offset);
}

std::string TokenCursor::ExpectString(std::string_view what) {
  if (Is("?")) {
    const ast::Expr parameter = TakeParameter();
    if (parameters_taken_ > parameters_.size()) return "";
    if (parameter.type.id == TypeId::kString) return std::get<std::string>(parameter.value);
    FailAt(parameter.offset, ErrorCode::kInvalid, "Expected {}, but the parameter is no string",
           what);
  }
  if (!Is(Token::Kind::kString)) FailExpected(fmt::format("{} in quotes", what));
  std::string value;
  while (Is(Token::Kind::kString)) AppendUnescaped(value, Take().text);
  return value;
}

uint64_t TokenCursor::ExpectCount(std::string_view what) {
  if (Is("?")) {
    const ast::Expr parameter = TakeParameter();
    if (parameters_taken_ > parameters_.size()) return 0;
    if (parameter.type.is_integer() && std::get<int64_t>(parameter.value) >= 0) {
      return static_cast<uint64_t>(std::get<int64_t>(parameter.value));
    }
    FailAt(parameter.offset, ErrorCode::kInvalid,
           "Expected {}, but the parameter is negative or no integer", what);
  }
  int64_t count = 0;
  const auto [end, error] = std::from_chars(token_.text.begin(), token_.text.end(), count);
  if (error != std::errc() || end != token_.text.end()) FailExpected(what);
  Take();
  return static_cast<uint64_t>(count);
}

void TokenCursor::FailExpected(std::string_view what) const {
  if (Is(Token::Kind::kEnd) || Is(";")) {
    FailAt(offset(), ErrorCode::kInvalid, "Expected {}, but the statement ends here", what);
  }
  const std::string_view quote = Is(Token::Kind::kString) ? "" : "'";
  FailAt(offset(), ErrorCode::kInvalid, "Expected {}, but found {}{:.40}{}", what, quote,
         token_.text, quote);
}

void TokenCursor::FailTooLarge() const {
  FailAt(offset(), ErrorCode::kLimit,
         "The statement has too many parts for the memory setting of {} MiB. Divide it, put its "
         "values in a table, or raise --memory",
         memory_bytes_ >> 20);
}

void TokenCursor::Refuse(Words phrase, std::string_view feature) const {
  if (IsPhrase(phrase)) FailUnsupported(offset(), feature);
}

}  // namespace colonnade
