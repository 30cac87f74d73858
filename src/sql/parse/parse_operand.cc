// What operators apply to: literals, columns, calls, CASE and things in parentheses.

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

// The functions below read what lies between a call's parentheses.

// CAST(x AS type), or `int(x)` and its like, where the name has given the type.
Expr ParseCastArguments(TokenCursor& in, size_t offset, const std::optional<Type>& type) {
  Expr cast = MakeCallNode(offset, "", ParseExpr(in));
  cast.kind = Expr::Kind::kCast;
  if (!type) in.Expect("as");
  cast.type = type ? *type : ParseType(in);
  in.Refuse({"format"}, "CAST with FORMAT");
  return cast;
}

Expr ParseExtractArguments(TokenCursor& in, size_t offset) {
  if (!in.IsAny(
          {"year", "quarter", "month", "week", "day", "dayofweek", "hour", "minute", "second"})) {
    in.FailExpected("YEAR, QUARTER, MONTH, WEEK, DAY, DAYOFWEEK, HOUR, MINUTE or SECOND");
  }
  const std::string unit = LowerName(in.Take().text);
  in.Expect("from");
  return MakeCallNode(offset, unit == "week" ? "weekofyear" : unit, ParseExpr(in));
}

// [LEADING | TRAILING | BOTH] [characters] FROM text, or plain arguments.
Expr ParseTrimArguments(TokenCursor& in, size_t offset) {
  const char* function = in.Is("leading") ? "ltrim" : in.Is("trailing") ? "rtrim" : "trim";
  in.AcceptAny({"leading", "trailing", "both"});
  std::vector<Expr> args;
  if (!in.Is("from")) args = ParseExprList(in);
  if (in.Accept("from")) args.insert(args.begin(), ParseExpr(in));
  return MakeNode(Expr::Kind::kCall, offset, function, std::move(args));
}

Expr ParseArguments(TokenCursor& in, ast::Name function) {
  if (const auto type = FindPlainType(function.text); type || function.text == "cast") {
    return ParseCastArguments(in, function.offset, type);
  }
  if (function.text == "extract") return ParseExtractArguments(in, function.offset);
  if (function.text == "trim") return ParseTrimArguments(in, function.offset);

  const bool distinct = in.Accept("distinct");
  if (!distinct) in.Accept("all");
  std::vector<Expr> args;
  if (function.text == "position") {
    args.push_back(ParseArithmetic(in));
    while (in.AcceptAny({"in", ","})) args.push_back(ParseExpr(in));
  } else if (!in.Is(")")) {
    args = ParseExprList(in);
  }
  if (function.text == "substring" && in.Accept("from")) {
    args.push_back(ParseExpr(in));
    if (in.Accept("for")) args.push_back(ParseExpr(in));
  }
  in.Refuse({"to"}, "FLOOR (time TO unit)");
  in.Refuse({"ignore", "nulls"}, "A window function");
  in.Refuse({"respect", "nulls"}, "A window function");
  Expr call =
      MakeNode(Expr::Kind::kCall, function.offset, std::move(function.text), std::move(args));
  call.distinct = distinct;
  return call;
}

Expr ParseCall(TokenCursor& in) {
  in.Refuse({"transform"}, "TRANSFORM");
  ast::Name function = in.ExpectAnyName("a function");
  in.Expect("(");
  Expr call = ParseArguments(in, std::move(function));
  in.Expect(")");
  if (in.Is("over") || in.IsPhrase({"ignore", "nulls"}) || in.IsPhrase({"respect", "nulls"})) {
    FailUnsupported(in.offset(), "A window function (OVER)");
  }
  in.Refuse({"within", "group"}, "WITHIN GROUP");
  in.Refuse({"filter", "("}, "An aggregate with FILTER");
  return call;
}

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
  if (in.Is("interval") && (before_string || next.kind == Token::Kind::kNumber || next.Is("("))) {
    FailUnsupported(offset, "INTERVAL");
  }
  if (next.Is("(") && (in.IsName() || in.IsAny({"left", "right", "like", "rlike", "regexp"}))) {
    return ParseCall(in);
  }
  if (before_string) {
    in.Refuse({"timestamplocaltz"}, "TIMESTAMP WITH LOCAL TIME ZONE");
    if (in.token().text.starts_with('_')) FailUnsupported(offset, "A character set literal");
    if (in.IsAny({"date", "timestamp"})) {
      const Type type = in.Take().Is("date") ? TypeId::kDate : TypeId::kTimestamp;
      return TypedLiteral(type, in.ExpectString("a date"), offset);
    }
  }
  if (in.IsAny({"current_date", "current_timestamp"})) {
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
      return {.offset = offset, .type = TypeId::kString, .value = in.ExpectString("a string")};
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
  Expr atom = ParseAtom(in);
  in.Refuse({"["}, "Indexing an ARRAY or a MAP");
  in.Refuse({"."}, "Reading a field of a STRUCT");
  // Hive reads `1 day` as an interval, not as a column with an alias.
  if (atom.kind == Expr::Kind::kLiteral &&
      in.IsAny({"year", "years", "month", "months", "day", "days", "hour", "hours", "minute",
                "minutes", "second", "seconds"})) {
    FailUnsupported(atom.offset, "INTERVAL");
  }
  return atom;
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
