#include <set>
#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

// The time that DuckDB takes to plan doubles with each, and cannot be cancelled.
constexpr uint32_t kMaxSelectListsAround = 16;

bool IsSetOperator(const TokenCursor& in) {
  return in.IsAny({"union", "intersect", "except", "minus"});
}

ast::Select::Item ParseSelectItem(TokenCursor& in) {
  ast::Select::Item item{.expr = ParseExpr(in)};
  if (in.IsPhrase({"as", "("})) {
    in.Take();
    item.column_aliases = in.ExpectColumnNames();
  } else if (item.expr.kind != ast::Expr::Kind::kStar) {
    item.alias = in.AcceptAlias();
  }
  return item;
}

void ParseWindowClause(TokenCursor& in, std::vector<ast::NamedWindow>& windows) {
  if (!in.Accept("window")) return;
  std::set<std::string> defined;
  for (const ast::NamedWindow& earlier : windows) defined.insert(earlier.name.text);
  do {
    ast::Name name = in.ExpectName("a name for the window");
    if (!defined.insert(name.text).second) {
      FailAt(name.offset, ErrorCode::kInvalid, "WINDOW defines '{}' twice", name.text);
    }
    in.Expect("as");
    windows.push_back({std::move(name), ParseWindow(in)});
  } while (in.Accept(","));
}

ast::Select ParseSelect(TokenCursor& in, std::optional<ast::From> from) {
  if (in.IsAny({"map", "reduce"})) FailUnsupported(in.offset(), "TRANSFORM (MAP and REDUCE)");
  in.Expect("select");
  ast::Select select{.distinct = in.Accept("distinct"), .from = std::move(from)};
  if (!select.distinct) in.Accept("all");
  if (in.open_select_lists++ > kMaxSelectListsAround) {
    FailAt(in.offset(), ErrorCode::kLimit, "Subqueries in SELECT lists may be at most {} deep",
           kMaxSelectListsAround);
  }
  do {
    select.items.push_back(ParseSelectItem(in));
  } while (in.Accept(","));
  --in.open_select_lists;
  if (!select.from && in.Accept("from")) select.from = ParseFrom(in);
  if (select.from) ParseLateralViews(in, select.from->lateral_views);
  if (in.Accept("where")) select.where = ParseExpr(in);
  if (in.Accept("group")) {
    in.Expect("by");
    ParseGroupBy(in, select);
  }
  if (in.Accept("having")) select.having = ParseExpr(in);
  ParseWindowClause(in, select.windows);
  if (in.Accept("qualify")) select.qualify = ParseExpr(in);
  ParseWindowClause(in, select.windows);
  return select;
}

// One operand of a set operator.
ast::Query ParseTerm(TokenCursor& in, std::optional<ast::From> from) {
  in.AddToTree(sizeof(ast::Query));
  ast::Query term{.offset = in.offset()};
  if (!from && in.Accept("from")) from = ParseFrom(in);
  if (!from && in.Is("values")) {
    term.body = ParseValues(in);
  } else if (!from && in.Accept("(")) {
    term.body = ast::Compound{.first = std::make_unique<ast::Query>(ParseQuery(in))};
    in.Expect(")");
  } else {
    term.body = ParseSelect(in, std::move(from));
  }
  return term;
}

ast::Compound ParseSetOperations(TokenCursor& in, ast::Query first) {
  using Kind = ast::Compound::Operation::Kind;
  ast::Compound compound{.first = std::make_unique<ast::Query>(std::move(first))};
  while (IsSetOperator(in)) {
    const Token word = in.Take();
    const Kind kind = word.Is("union")       ? Kind::kUnion
                      : word.Is("intersect") ? Kind::kIntersect
                                             : Kind::kExcept;
    const bool all = in.Accept("all");
    if (!all) in.Accept("distinct");
    compound.operations.push_back(
        {kind, all, word.offset, std::make_unique<ast::Query>(ParseTerm(in, std::nullopt))});
  }
  return compound;
}

void ParseOrderAndLimit(TokenCursor& in, ast::Query& query) {
  if (in.Accept("order")) {
    in.Expect("by");
    query.order_by = ParseOrderKeys(in);
  } else {
    ParseDistribution(in, query.distribute_by, query.order_by);
  }
  if (in.Accept("limit")) {
    ast::Limit limit{.count = in.ExpectCount("a number of rows")};
    if (in.Accept(",")) {
      limit.offset = std::exchange(limit.count, in.ExpectCount("a number of rows"));
    } else if (in.Accept("offset")) {
      limit.offset = in.ExpectCount("a number of rows");
    }
    query.limit = limit;
  }
  if (IsSetOperator(in)) {
    FailAt(in.offset(), ErrorCode::kInvalid,
           "A query with its own order or LIMIT needs parentheses before {}",
           UpperName(in.token().text));
  }
}

}  // namespace

bool StartsQuery(TokenCursor in) {
  size_t open = 0;
  // More would be refused, and need not be counted again at each level.
  while (open <= TokenCursor::kMaxNesting && in.Accept("(")) ++open;
  if (!in.IsAny({"select", "with", "from"}) && !in.IsPhrase({"values", "("})) return false;
  // `((SELECT 1) + 1)` starts the same way, so see what follows each of those parentheses.
  for (size_t depth = open; open > 0 && !in.Is(Token::Kind::kEnd);) {
    const Token token = in.Take();
    if (token.Is("(")) ++depth;
    if (!token.Is(")") || --depth >= open) continue;
    open = depth;
    if (!IsSetOperator(in) && !in.Is(Token::Kind::kEnd) &&
        !in.IsAny({")", ";", "order", "sort", "cluster", "distribute", "limit"})) {
      return false;
    }
  }
  return true;
}

bool StartsSubquery(TokenCursor in) { return in.Accept("(") && StartsQuery(in); }

std::vector<ast::NamedQuery> ParseWith(TokenCursor& in) {
  std::vector<ast::NamedQuery> with;
  if (!in.Accept("with")) return with;
  if (!in.Peek().Is("as")) in.Refuse({"recursive"}, "WITH RECURSIVE");
  do {
    ast::NamedQuery named{.name = in.ExpectName("a name for the query")};
    if (in.Is("(")) named.column_aliases = in.ExpectColumnNames();
    in.Expect("as");
    in.Expect("(");
    named.query = std::make_unique<ast::Query>(ParseQuery(in));
    in.Expect(")");
    with.push_back(std::move(named));
  } while (in.Accept(","));
  return with;
}

ast::Query ParseQueryBody(TokenCursor& in, std::optional<ast::From> from) {
  ast::Query query = ParseTerm(in, std::move(from));
  if (IsSetOperator(in)) {
    const size_t offset = query.offset;
    query = {.offset = offset, .body = ParseSetOperations(in, std::move(query))};
  }
  ParseOrderAndLimit(in, query);
  return query;
}

ast::Query ParseQuery(TokenCursor& in) {
  const TokenCursor::Nesting nesting(in);
  std::vector<ast::NamedQuery> with = ParseWith(in);
  ast::Query query = ParseQueryBody(in, std::nullopt);
  query.with = std::move(with);
  return query;
}

}  // namespace colonnade::grammar
