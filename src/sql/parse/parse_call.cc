// Calls of functions, with the keywords that some take among and after their arguments.

#include <algorithm>
#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

using ast::Expr;

bool IsTimeUnit(const TokenCursor& in) {
  return in.IsAny({"year", "quarter", "month", "week", "day", "hour", "minute", "second"});
}

void ParseNullTreatment(TokenCursor& in, Expr& call) {
  if (in.AcceptPhrase({"ignore", "nulls"})) {
    call.ignore_nulls = true;
  } else {
    in.AcceptPhrase({"respect", "nulls"});
  }
}

// Starts after WITHIN GROUP. `f(p) WITHIN GROUP (ORDER BY x)` becomes `f(x, p)`.
Expr ParseWithinGroup(TokenCursor& in, Expr call) {
  if (call.name != "percentile_cont" && call.name != "percentile_disc") {
    FailUnsupported(call.offset,
                    "WITHIN GROUP after anything but percentile_cont and percentile_disc");
  }
  in.Expect("(");
  in.Expect("order");
  in.Expect("by");
  std::vector<ast::OrderKey> keys = ParseOrderKeys(in);
  in.Expect(")");
  if (keys.size() != 1 || call.args.size() != 1 || call.distinct) {
    FailAt(call.offset, ErrorCode::kInvalid, "Write {}(fraction) WITHIN GROUP (ORDER BY value)",
           call.name);
  }
  Expr ordered = MakeCallNode(call.offset, call.name, std::move(keys.front().expr),
                              std::move(call.args.front()));
  ordered.descending = keys.front().descending;
  return ordered;
}

// The functions below read what lies between a call's parentheses.

// CAST(x AS type), or `int(x)` and its like, where the name has given the type.
Expr ParseCastArguments(TokenCursor& in, size_t offset, const std::optional<Type>& type) {
  Expr value = ParseExpr(in);
  if (!type) in.Expect("as");
  const Type target = type ? *type : ParseType(in);
  if (in.Accept("format")) {
    return MakeCallNode(offset, "cast_format", std::move(value),
                        MakeStringNode(offset, in.ExpectString("a pattern")),
                        Expr{.offset = offset, .type = target});
  }
  Expr cast = MakeCallNode(offset, "", std::move(value));
  cast.kind = Expr::Kind::kCast;
  cast.type = target;
  return cast;
}

Expr ParseExtractArguments(TokenCursor& in, size_t offset) {
  if (!IsTimeUnit(in) && !in.Is("dayofweek")) {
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
  } else if (function.text == "floor" && in.Accept("to")) {
    if (!IsTimeUnit(in)) in.FailExpected("YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE or SECOND");
    function.text += "_" + LowerName(in.Take().text);
  }
  Expr call =
      MakeNode(Expr::Kind::kCall, function.offset, std::move(function.text), std::move(args));
  call.distinct = distinct;
  ParseNullTreatment(in, call);
  return call;
}

}  // namespace

Expr ParseCall(TokenCursor& in) {
  in.Refuse({"transform"}, "TRANSFORM");
  ast::Name function = in.ExpectAnyName("a function");
  in.Expect("(");
  Expr call = ParseArguments(in, std::move(function));
  in.Expect(")");
  if (call.kind != Expr::Kind::kCall) return call;
  if (in.AcceptPhrase({"within", "group"})) call = ParseWithinGroup(in, std::move(call));
  in.Refuse({"filter", "("}, "An aggregate with FILTER");
  ParseNullTreatment(in, call);
  if (in.Accept("over")) {
    const uint32_t tallest_outside = std::exchange(in.tallest_expr, 0);
    call.over = std::make_shared<const ast::Window>(ParseWindow(in));
    call.height = std::max(call.height, std::exchange(in.tallest_expr, tallest_outside) + 1);
  }
  return call;
}

}  // namespace colonnade::grammar
