// Windows, and the lists of keys that they share with queries.

#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

// `unbounded` is the direction in which this end of the frame may be unbounded.
std::optional<int64_t> ParseBound(TokenCursor& in, std::string_view unbounded) {
  if (in.AcceptPhrase({"current", "row"})) return 0;
  if (in.Accept("unbounded")) {
    in.Expect(unbounded);
    return std::nullopt;
  }
  const size_t offset = in.offset();
  const auto distance =
      static_cast<int64_t>(in.ExpectCount("UNBOUNDED, CURRENT ROW or a whole number"));
  if (distance > INT32_MAX) {
    FailAt(offset, ErrorCode::kLimit, "A frame may reach at most {} from its row", INT32_MAX);
  }
  if (in.Accept("preceding")) return -distance;
  if (!in.Accept("following")) in.FailExpected("PRECEDING or FOLLOWING");
  return distance;
}

ast::Window::Frame ParseFrame(TokenCursor& in) {
  const Token unit = in.Take();
  ast::Window::Frame frame{.range = unit.Is("range"), .end = 0};
  const bool has_end = in.Accept("between");
  frame.start = ParseBound(in, "preceding");
  if (has_end) {
    in.Expect("and");
    frame.end = ParseBound(in, "following");
  }
  if (frame.start && frame.end && *frame.start > *frame.end) {
    FailAt(unit.offset, ErrorCode::kInvalid, "This frame ends before it starts");
  }
  return frame;
}

}  // namespace

std::vector<ast::Expr> ParseKeys(TokenCursor& in) {
  std::vector<ast::Expr> keys;
  for (ast::Expr& key : ParseExprList(in)) {
    if (key.kind == ast::Expr::Kind::kRow) {
      for (ast::Expr& part : key.args) keys.push_back(std::move(part));
    } else {
      keys.push_back(std::move(key));
    }
  }
  return keys;
}

std::vector<ast::OrderKey> ParseOrderKeys(TokenCursor& in) {
  std::vector<ast::OrderKey> keys;
  do {
    ast::OrderKey key{.expr = ParseExpr(in), .descending = in.Accept("desc")};
    if (!key.descending) in.Accept("asc");
    key.nulls_first = key.descending;  // NULL sorts as the largest value.
    if (in.Accept("nulls")) {
      key.nulls_first = in.Accept("first");
      if (!key.nulls_first && !in.Accept("last")) in.FailExpected("FIRST or LAST");
    }
    if (key.expr.kind != ast::Expr::Kind::kRow) {
      keys.push_back(std::move(key));
      continue;
    }
    for (ast::Expr& part : key.expr.args) {
      keys.push_back({std::move(part), key.descending, key.nulls_first});
    }
  } while (in.Accept(","));
  return keys;
}

void ParseDistribution(TokenCursor& in, std::vector<ast::Expr>& distribute_by,
                       std::vector<ast::OrderKey>& sort_by) {
  if (in.AcceptPhrase({"cluster", "by"})) {
    distribute_by = ParseKeys(in);
    for (const ast::Expr& key : distribute_by) sort_by.push_back({key});
    return;
  }
  if (in.AcceptPhrase({"distribute", "by"})) distribute_by = ParseKeys(in);
  if (in.AcceptPhrase({"sort", "by"})) sort_by = ParseOrderKeys(in);
}

ast::Window ParseWindow(TokenCursor& in) {
  if (!in.Accept("(")) return {.base = in.ExpectName("a window")};
  ast::Window window;
  if (in.IsName() && !in.Peek().Is("by") && !in.IsAny({"rows", "range"})) {
    window.base = in.ExpectName("a window");
  }
  if (in.AcceptPhrase({"partition", "by"})) window.partition_by = ParseKeys(in);
  ParseDistribution(in, window.partition_by, window.order_by);
  if (in.AcceptPhrase({"order", "by"})) window.order_by = ParseOrderKeys(in);
  if (in.IsAny({"rows", "range"})) window.frame = ParseFrame(in);
  in.Expect(")");
  return window;
}

}  // namespace colonnade::grammar
