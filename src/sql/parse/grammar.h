#pragma once

#include <optional>
#include <vector>

#include "sql/parse/ast.h"
#include "sql/parse/token_cursor.h"

// The rules that the parser's files share. Each starts at its first token and stops after its last.
namespace colonnade::grammar {

// parse_expression.cc
ast::Expr ParseExpr(TokenCursor& in);
// An expression without comparisons or logic.
ast::Expr ParseArithmetic(TokenCursor& in);
std::vector<ast::Expr> ParseExprList(TokenCursor& in);
// Throws kLimit if the tree grows too high.
ast::Expr MakeNode(ast::Expr::Kind kind, size_t offset, std::string name,
                   std::vector<ast::Expr> args);

template <typename... Args>
ast::Expr MakeCallNode(size_t offset, std::string name, Args... args) {
  std::vector<ast::Expr> list;
  list.reserve(sizeof...(args));
  (list.push_back(std::move(args)), ...);
  return MakeNode(ast::Expr::Kind::kCall, offset, std::move(name), std::move(list));
}

inline ast::Expr MakeStringNode(size_t offset, std::string text) {
  return {.offset = offset, .type = TypeId::kString, .value = std::move(text)};
}

// parse_call.cc
ast::Expr ParseCall(TokenCursor& in);

// parse_window.cc
// A name, or a definition in parentheses.
ast::Window ParseWindow(TokenCursor& in);
// A list of keys, of which any may be several in parentheses.
std::vector<ast::Expr> ParseKeys(TokenCursor& in);
std::vector<ast::OrderKey> ParseOrderKeys(TokenCursor& in);
// CLUSTER BY, DISTRIBUTE BY and SORT BY, if they are there.
void ParseDistribution(TokenCursor& in, std::vector<ast::Expr>& distribute_by,
                       std::vector<ast::OrderKey>& sort_by);

// parse_grouping.cc. Starts after GROUP BY.
void ParseGroupBy(TokenCursor& in, ast::Select& select);

// parse_operand.cc
ast::Expr ParseOperand(TokenCursor& in);
// (query), as a kSubquery node.
ast::Expr ParseSubquery(TokenCursor& in, std::string name, std::vector<ast::Expr> args);

// parse_query.cc
bool StartsQuery(TokenCursor in);
// Whether a query in parentheses starts here, rather than an expression or a join.
bool StartsSubquery(TokenCursor in);
ast::Query ParseQuery(TokenCursor& in);
std::vector<ast::NamedQuery> ParseWith(TokenCursor& in);
// What follows WITH. `from` is a FROM clause that came before the SELECT.
ast::Query ParseQueryBody(TokenCursor& in, std::optional<ast::From> from);

// parse_from.cc
// Starts after the keyword.
ast::From ParseFrom(TokenCursor& in);
// Appends any that are there.
void ParseLateralViews(TokenCursor& in, std::vector<ast::LateralView>& views);

// parse_values.cc
ast::Values ParseValues(TokenCursor& in);

// parse_type.cc
Type ParseType(TokenCursor& in);
// The type of that name, if it is one that takes no sizes.
std::optional<Type> FindPlainType(std::string_view name);

}  // namespace colonnade::grammar
