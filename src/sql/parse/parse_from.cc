#include <optional>
#include <utility>

#include "sql/parse/grammar.h"
#include "sql/parse/statement_error.h"

namespace colonnade::grammar {
namespace {

using JoinKind = ast::Join::Kind;

uint64_t ParseSample(TokenCursor& in) {
  const size_t offset = in.Take().offset;
  in.Expect("(");
  if (!in.Peek().Is("rows")) FailUnsupported(offset, "TABLESAMPLE other than (n ROWS)");
  const uint64_t rows = in.ExpectCount("a number of rows");
  in.Expect("rows");
  in.Expect(")");
  return rows;
}

ast::TableFunction ParseTableFunction(TokenCursor& in) {
  ast::TableFunction call{.name = in.ExpectName("a function")};
  in.Expect("(");
  in.Refuse({"on"}, "A partitioned table function");
  if (!in.Is(")")) call.args = ParseExprList(in);
  in.Expect(")");
  return call;
}

// Starts after LATERAL VIEW.
ast::LateralView ParseLateralView(TokenCursor& in) {
  const bool outer = in.Accept("outer");
  ast::LateralView view{.call = ParseTableFunction(in), .outer = outer};
  if (!in.Is("as")) view.alias = in.AcceptAlias();
  if (!in.Accept("as")) return view;
  // As in Hive, a comma here goes on with the names, and does not join.
  do {
    view.column_aliases.push_back(in.ExpectName("a column name"));
  } while (!in.Peek().Is("lateral") && in.Accept(","));
  return view;
}

// Starts after LATERAL TABLE. The rows may name columns, so they are given to `inline`.
ast::LateralView ParseLateralValues(TokenCursor& in) {
  const size_t offset = in.offset();
  in.Expect("(");
  in.Expect("values");
  std::vector<ast::Expr> rows;
  do {
    in.Expect("(");
    rows.push_back(MakeNode(ast::Expr::Kind::kCall, offset, "struct", ParseExprList(in)));
    in.Expect(")");
  } while (in.Accept(","));
  in.Expect(")");
  ast::LateralView view{.call = {.name = {"inline", offset}}, .alias = in.AcceptAlias()};
  view.call.args.push_back(MakeNode(ast::Expr::Kind::kCall, offset, "array", std::move(rows)));
  if (in.Is("(")) view.column_aliases = in.ExpectColumnNames();
  return view;
}

std::optional<ast::Expr> ParseAsOf(TokenCursor& in) {
  in.Refuse({"for", "system_version"}, "FOR SYSTEM_VERSION");
  if (!in.AcceptPhrase({"for", "system_time"})) return std::nullopt;
  in.Expect("as");
  in.Expect("of");
  return ParseArithmetic(in);
}

ast::Source ParseSource(TokenCursor& in) {
  in.AddToTree(sizeof(ast::Join));
  ast::Source source{.offset = in.offset()};
  in.Refuse({"lateral"}, "JOIN LATERAL");
  in.Refuse({"uniquejoin"}, "UNIQUEJOIN");
  if (in.IsPhrase({"table", "(", "values"})) in.Take();
  if (StartsSubquery(in)) {
    in.Take();
    source.what = std::make_unique<ast::Query>(ParseQuery(in));
    in.Expect(")");
  } else if (in.Accept("(")) {
    const TokenCursor::Nesting nesting(in);
    source.what = std::make_unique<ast::From>(ParseFrom(in));
    in.Expect(")");
    ParseLateralViews(in, source.lateral_views);
    return source;
  } else if (in.IsName() && in.Peek().Is("(")) {
    source.what = ParseTableFunction(in);
  } else {
    source.what = in.ExpectTableName();
    in.Refuse({"("}, "A list of table properties in FROM");
    if (in.Is("tablesample")) source.sample_rows = ParseSample(in);
  }
  source.as_of = ParseAsOf(in);
  source.alias = in.AcceptAlias();
  if (!source.alias.text.empty() && in.Is("(")) source.column_aliases = in.ExpectColumnNames();
  if (in.Is("tablesample") && !source.sample_rows) source.sample_rows = ParseSample(in);
  if (!source.as_of) source.as_of = ParseAsOf(in);
  ParseLateralViews(in, source.lateral_views);
  return source;
}

std::optional<JoinKind> ParseJoinOperator(TokenCursor& in) {
  in.Refuse({"natural", "join"}, "NATURAL JOIN");
  if (in.AcceptAny({",", "join"})) return JoinKind::kInner;
  JoinKind kind = JoinKind::kInner;
  if (in.AcceptPhrase({"left", "semi"})) {
    kind = JoinKind::kSemi;
  } else if (in.AcceptPhrase({"left", "anti"})) {
    kind = JoinKind::kAnti;
  } else if (in.IsAny({"left", "right", "full"})) {
    const Token side = in.Take();
    kind = side.Is("left")    ? JoinKind::kLeft
           : side.Is("right") ? JoinKind::kRight
                              : JoinKind::kFull;
    in.Accept("outer");
  } else if (!in.AcceptAny({"inner", "cross"})) {
    return std::nullopt;
  }
  in.Expect("join");
  return kind;
}

}  // namespace

ast::From ParseFrom(TokenCursor& in) {
  ast::From from{.first = ParseSource(in)};
  while (const std::optional<JoinKind> kind = ParseJoinOperator(in)) {
    ast::Join join{.kind = *kind, .right = ParseSource(in)};
    if (in.Accept("on")) {
      join.on = ParseExpr(in);
    } else if (in.Accept("using")) {
      join.using_columns = in.ExpectColumnNames();
    }
    from.joins.push_back(std::move(join));
  }
  ParseLateralViews(in, from.lateral_views);
  return from;
}

void ParseLateralViews(TokenCursor& in, std::vector<ast::LateralView>& views) {
  while (in.Is("lateral") || in.IsPhrase({",", "lateral"})) {
    in.Accept(",");
    in.Take();
    if (in.Is("(")) FailUnsupported(in.offset(), "A LATERAL subquery");
    if (in.Accept("table")) {
      views.push_back(ParseLateralValues(in));
    } else {
      in.Expect("view");
      views.push_back(ParseLateralView(in));
    }
  }
}

}  // namespace colonnade::grammar
