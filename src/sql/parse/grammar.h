#pragma once

#include <optional>
#include <vector>

#include "sql/parse/statement.h"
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

// parse_from.cc. Starts after the keyword.
ast::From ParseFrom(TokenCursor& in);

// parse_values.cc
ast::Values ParseValues(TokenCursor& in);

// parse_type.cc
Type ParseType(TokenCursor& in);
// The type of that name, if it is one that takes no sizes.
std::optional<Type> FindPlainType(std::string_view name);

// parse_create_table.cc. Starts after CREATE.
ast::CreateTable ParseCreateTable(TokenCursor& in);
ast::Properties ParseProperties(TokenCursor& in);

}  // namespace colonnade::grammar
