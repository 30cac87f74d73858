// Operators, by precedence climbing.

#include <algorithm>
#include <array>
#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

using ast::Expr;

constexpr uint32_t kMaxHeight = 1000;

// From the loosest to the tightest.
enum class Level : uint8_t {
  kOr,
  kAnd,
  kNot,
  kEquality,    // And IS.
  kComparison,  // And LIKE, IN, BETWEEN.
  kBitOr,
  kBitAnd,
  kConcat,
  kSum,
  kProduct,
  kBitXor,
  kUnary,
};

struct Operator {
  std::string_view spelling;
  Level level;
  std::string_view function = spelling;
};

constexpr auto kOperators = std::to_array<Operator>({
    {"or", Level::kOr},
    {"and", Level::kAnd},
    {"=", Level::kEquality},
    {"==", Level::kEquality, "="},
    {"<>", Level::kEquality},
    {"!=", Level::kEquality, "<>"},
    {"<=>", Level::kEquality},
    {"is", Level::kEquality},
    {"<", Level::kComparison},
    {"<=", Level::kComparison},
    {">", Level::kComparison},
    {">=", Level::kComparison},
    {"not", Level::kComparison},
    {"!", Level::kComparison, "not"},
    {"in", Level::kComparison},
    {"between", Level::kComparison},
    {"like", Level::kComparison},
    {"rlike", Level::kComparison},
    {"regexp", Level::kComparison, "rlike"},
    {"|", Level::kBitOr},
    {"&", Level::kBitAnd},
    {"||", Level::kConcat, "concat"},
    {"+", Level::kSum},
    {"-", Level::kSum},
    {"*", Level::kProduct},
    {"/", Level::kProduct},
    {"%", Level::kProduct},
    {"div", Level::kProduct},
    {"^", Level::kBitXor},
});

using Opposite = std::pair<std::string_view, std::string_view>;
constexpr auto kOpposites = std::to_array<Opposite>(
    {{"=", "<>"}, {"<>", "="}, {"<", ">="}, {"<=", ">"}, {">", "<="}, {">=", "<"}});

const Operator* FindOperator(const Token& token) {
  const auto* found =
      std::ranges::find_if(kOperators, [&](const Operator& op) { return token.Is(op.spelling); });
  return found == kOperators.end() ? nullptr : found;
}

Level Tighter(Level level) { return static_cast<Level>(static_cast<uint8_t>(level) + 1); }

Expr ParseLevel(TokenCursor& in, Level level);

std::vector<Expr> ListOf(Expr first) {
  std::vector<Expr> list;
  list.push_back(std::move(first));
  return list;
}

Expr NegatedIf(bool negate, Expr expr) {
  const size_t offset = expr.offset;
  return negate ? MakeCallNode(offset, "not", std::move(expr)) : std::move(expr);
}

Expr ParseIs(TokenCursor& in, Expr left, size_t offset) {
  const bool negate = in.Accept("not");
  if (in.AcceptAny({"null", "unknown"})) {
    return MakeCallNode(offset, negate ? "isnotnull" : "isnull", std::move(left));
  }
  if (in.AcceptPhrase({"distinct", "from"})) {
    Expr right = ParseLevel(in, Level::kComparison);
    return NegatedIf(!negate, MakeCallNode(offset, "<=>", std::move(left), std::move(right)));
  }
  if (!in.IsAny({"true", "false"})) in.FailExpected("NULL, TRUE, FALSE or DISTINCT FROM");
  return NegatedIf(negate, MakeCallNode(offset, "<=>", std::move(left), ParseOperand(in)));
}

Expr ParseIn(TokenCursor& in, Expr left, size_t offset) {
  std::vector<Expr> args = ListOf(std::move(left));
  if (StartsSubquery(in)) return ParseSubquery(in, "in", std::move(args));
  in.Expect("(");
  do {
    args.push_back(ParseExpr(in));
  } while (in.Accept(","));
  in.Expect(")");
  return MakeNode(Expr::Kind::kCall, offset, "in", std::move(args));
}

// LIKE ANY (patterns), LIKE ALL (patterns), and comparisons with ANY or ALL of a subquery.
Expr ParseQuantified(TokenCursor& in, Expr left, const Operator& op, size_t offset) {
  const bool all = in.Take().Is("all");
  if (op.function == "like") {
    in.Expect("(");
    std::vector<Expr> args = ParseExprList(in);
    in.Expect(")");
    args.insert(args.begin(), std::move(left));
    return MakeNode(Expr::Kind::kLikeList, offset, all ? "and" : "or", std::move(args));
  }
  const auto* opposite = std::ranges::find(kOpposites, op.function, &Opposite::first);
  if (opposite == kOpposites.end()) {
    FailAt(offset, ErrorCode::kInvalid, "ANY and ALL cannot follow {}", UpperName(op.spelling));
  }
  // A comparison holds for all rows unless its opposite holds for any.
  const std::string comparison(all ? opposite->second : op.function);
  Expr any = ParseSubquery(in, comparison == "=" ? "in" : comparison, ListOf(std::move(left)));
  if (comparison != "=") any.kind = Expr::Kind::kAny;
  return NegatedIf(all, std::move(any));
}

// Starts at the operator.
Expr ParseInfix(TokenCursor& in, Expr left, const Operator& op) {
  const size_t offset = in.Take().offset;
  if (op.function == "is") return ParseIs(in, std::move(left), offset);
  if (op.function == "in") return ParseIn(in, std::move(left), offset);
  if (op.function == "not") {
    if (!in.IsAny({"in", "between", "like", "rlike", "regexp"})) {
      in.FailExpected("IN, BETWEEN, LIKE or RLIKE");
    }
    return NegatedIf(true, ParseInfix(in, std::move(left), *FindOperator(in.token())));
  }
  const bool compares = op.level == Level::kEquality || op.level == Level::kComparison;
  if (compares && in.IsAny({"any", "some", "all"}) && in.Peek().Is("(")) {
    return ParseQuantified(in, std::move(left), op, offset);
  }

  std::vector<Expr> args = ListOf(std::move(left));
  args.push_back(ParseLevel(in, Tighter(op.level)));
  if (op.function == "between") {
    in.Expect("and");
    args.push_back(ParseLevel(in, Tighter(op.level)));
  } else if (op.function == "like") {
    in.Refuse({"escape"}, "LIKE with ESCAPE");
  } else if (op.level <= Level::kAnd || op.level == Level::kConcat) {
    // One flat call, so that a chain of any length stays shallow.
    while (in.Accept(op.spelling)) args.push_back(ParseLevel(in, Tighter(op.level)));
  }
  return MakeNode(Expr::Kind::kCall, offset, std::string(op.function), std::move(args));
}

Expr ParsePrefixed(TokenCursor& in) {
  const size_t offset = in.offset();
  if (in.AcceptAny({"not", "!"})) return MakeCallNode(offset, "not", ParseLevel(in, Level::kNot));
  if (!in.IsAny({"-", "+", "~"})) return ParseOperand(in);
  const Token sign = in.Take();
  const char* function = sign.Is("-") ? "negative" : sign.Is("+") ? "positive" : "~";
  return MakeCallNode(offset, function, ParseLevel(in, Level::kUnary));
}

// Reads operators that bind at least as tightly as `level`.
Expr ParseLevel(TokenCursor& in, Level level) {
  const TokenCursor::Nesting nesting(in);
  Expr left = ParsePrefixed(in);
  while (true) {
    in.tallest_expr = std::max(in.tallest_expr, left.height);
    const Operator* op = FindOperator(in.token());
    if (op == nullptr || op->level < level) return left;
    left = ParseInfix(in, std::move(left), *op);
  }
}

}  // namespace

Expr MakeNode(Expr::Kind kind, size_t offset, std::string name, std::vector<Expr> args) {
  Expr node{.kind = kind, .offset = offset, .name = std::move(name), .args = std::move(args)};
  for (const Expr& arg : node.args) node.height = std::max(node.height, arg.height + 1);
  if (node.height > kMaxHeight) {
    FailAt(offset, ErrorCode::kLimit, "An expression may be at most {} operators deep", kMaxHeight);
  }
  return node;
}

Expr ParseExpr(TokenCursor& in) { return ParseLevel(in, Level::kOr); }

Expr ParseArithmetic(TokenCursor& in) { return ParseLevel(in, Level::kBitOr); }

std::vector<Expr> ParseExprList(TokenCursor& in) {
  std::vector<Expr> list;
  do {
    list.push_back(ParseExpr(in));
  } while (in.Accept(","));
  return list;
}

}  // namespace colonnade::grammar
