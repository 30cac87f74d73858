// What operators apply to: literals, columns, intervals, CASE and things in parentheses.

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <algorithm>
#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/literals.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

using ast::Expr;

Expr ParseCase(TokenCursor& in) {
  const size_t offset = in.Take().offset;
  std::vector<Expr> args;
  const bool has_subject = !in.Is("when");
  if (has_subject) args.push_back(ParseExpr(in));
  do {
    in.Expect("when");
    args.push_back(ParseExpr(in));
    in.Expect("then");
    args.push_back(ParseExpr(in));
  } while (in.Is("when"));
  args.push_back(in.Accept("else") ? ParseExpr(in) : Expr{.offset = in.offset()});
  in.Expect("end");
  return MakeNode(has_subject ? Expr::Kind::kSimpleCase : Expr::Kind::kCall, offset, "case",
                  std::move(args));
}

Expr ParseParenthesised(TokenCursor& in) {
  if (StartsSubquery(in)) return ParseSubquery(in, "scalar", {});
  const size_t offset = in.Take().offset;
  std::vector<Expr> list = ParseExprList(in);
  in.Expect(")");
  if (list.size() == 1) return std::move(list.front());
  return MakeNode(Expr::Kind::kRow, offset, "", std::move(list));
}

bool IsIntervalUnit(const TokenCursor& in) {
  return in.IsAny({"year", "years", "month", "months", "day", "days", "hour", "hours", "minute",
                   "minutes", "second", "seconds"});
}

std::string ParseIntervalUnit(TokenCursor& in) {
  if (!IsIntervalUnit(in)) in.FailExpected("YEAR, MONTH, DAY, HOUR, MINUTE or SECOND");
  std::string unit = LowerName(in.Take().text);
  if (unit.ends_with('s')) unit.pop_back();
  return unit;
}

// Starts after the value.
Expr ParseInterval(TokenCursor& in, size_t offset, Expr value) {
  std::string unit = ParseIntervalUnit(in);
  if (in.Accept("to")) unit += " to " + ParseIntervalUnit(in);
  if (unit.find(' ') != std::string::npos && unit != "year to month" && unit != "day to second") {
    FailAt(offset, ErrorCode::kInvalid,
           "An interval of several units is YEAR TO MONTH or DAY TO SECOND");
  }
  return MakeCallNode(offset, "internal_interval", std::move(value), MakeStringNode(offset, unit));
}

bool IsHexadecimal(const Token& token) {
  return token.text.starts_with("0x") &&
         std::ranges::all_of(token.text.substr(2), absl::ascii_isxdigit);
}

// _UTF-8 'text' or _UTF-8 0x74657874
std::optional<Expr> ParseCharacterSetLiteral(TokenCursor& in) {
  const size_t offset = in.offset();
  TokenCursor after = in;
  if (!after.AcceptPhrase({"_utf", "-", "8"}) && !after.Accept("_utf8")) return std::nullopt;
  std::string bytes;
  if (after.Is(Token::Kind::kString)) {
    bytes = after.ExpectString("a string");
  } else if (!IsHexadecimal(after.token()) ||
             !absl::HexStringToBytes(after.Take().text.substr(2), &bytes)) {
    return std::nullopt;
  }
  in = after;
  return MakeStringNode(offset, std::move(bytes));
}

Expr ParseAtom(TokenCursor& in);

Expr ParseColumn(TokenCursor& in) {
  Expr column{.kind = Expr::Kind::kColumn, .offset = in.offset()};
  column.name = in.ExpectName("an expression").text;
  while (in.Accept(".")) {
    column.qualifiers.push_back(std::exchange(column.name, {}));
    if (in.Accept("*")) {
      column.kind = Expr::Kind::kStar;
      break;
    }
    column.name = in.ExpectAnyName("a column name").text;
  }
  return column;
}

Expr ParseWord(TokenCursor& in) {
  const size_t offset = in.offset();
  if (in.Accept("null")) return {.offset = offset};
  if (in.IsAny({"true", "false"})) {
    return {.offset = offset, .type = TypeId::kBoolean, .value = int64_t{in.Take().Is("true")}};
  }
  if (in.Is("case")) return ParseCase(in);
  if (in.Accept("exists")) return ParseSubquery(in, "exists", {});

  const Token next = in.Peek();
  const bool before_string = next.kind == Token::Kind::kString;
  if (in.Is("interval") &&
      (before_string || next.kind == Token::Kind::kNumber || next.Is("(") || next.Is("?"))) {
    in.Take();
    return ParseInterval(in, offset, ParseAtom(in));
  }
  if (next.Is("(") && (in.IsName() || in.IsAny({"left", "right", "like", "rlike", "regexp"}))) {
    return ParseCall(in);
  }
  if (std::optional<Expr> literal = ParseCharacterSetLiteral(in)) return *std::move(literal);
  if (IsHexadecimal(in.token())) FailUnsupported(offset, "A hexadecimal literal");
  if (before_string) {
    if (in.token().text.starts_with('_'))
      FailUnsupported(offset, "A character set other than _UTF-8");
    if (in.Accept("timestamplocaltz")) {
      Expr cast = MakeCallNode(offset, "", ParseAtom(in));
      cast.kind = Expr::Kind::kCast;
      cast.type = TypeId::kTimestampLocal;
      return cast;
    }
    if (in.IsAny({"date", "timestamp"})) {
      const Type type = in.Take().Is("date") ? TypeId::kDate : TypeId::kTimestamp;
      return TypedLiteral(type, in.ExpectString("a date"), offset);
    }
  }
  if (in.IsAny({"current_date", "current_timestamp", "current_user"})) {
    return MakeCallNode(offset, LowerName(in.Take().text));
  }
  if (!in.IsName()) in.FailExpected("an expression");
  return ParseColumn(in);
}

Expr ParseAtom(TokenCursor& in) {
  const size_t offset = in.offset();
  switch (in.token().kind) {
    case Token::Kind::kNumber:
      return NumberLiteral(in.Take());
    case Token::Kind::kString:
      return MakeStringNode(offset, in.ExpectString("a string"));
    case Token::Kind::kWord:
    case Token::Kind::kQuotedName:
      return ParseWord(in);
    default:
      if (in.Is("?")) return in.TakeParameter();
      if (in.Accept("*")) return {.kind = Expr::Kind::kStar, .offset = offset};
      if (!in.Is("(")) in.FailExpected("an expression");
      return ParseParenthesised(in);
  }
}

}  // namespace

Expr ParseOperand(TokenCursor& in) {
  Expr operand = ParseAtom(in);
  // Hive reads `1 day` as an interval, not as a column with an alias.
  if (operand.kind == Expr::Kind::kLiteral && IsIntervalUnit(in)) {
    const size_t offset = operand.offset;
    return ParseInterval(in, offset, std::move(operand));
  }
  while (in.IsAny({"[", "."})) {
    const Token mark = in.Take();
    if (mark.Is("[")) {
      operand = MakeCallNode(mark.offset, "index", std::move(operand), ParseExpr(in));
      in.Expect("]");
    } else {
      ast::Name field = in.ExpectAnyName("a field name");
      operand = MakeCallNode(field.offset, "field_of", std::move(operand),
                             MakeStringNode(field.offset, field.text));
    }
  }
  return operand;
}

Expr ParseSubquery(TokenCursor& in, std::string name, std::vector<Expr> args) {
  Expr subquery = MakeNode(Expr::Kind::kSubquery, in.offset(), std::move(name), std::move(args));
  in.Expect("(");
  const uint32_t tallest_outside = std::exchange(in.tallest_expr, 0);
  subquery.query = std::make_shared<const ast::Query>(ParseQuery(in));
  subquery.height = std::max(subquery.height, std::exchange(in.tallest_expr, tallest_outside) + 1);
  in.Expect(")");
  return subquery;
}

}  // namespace colonnade::grammar
