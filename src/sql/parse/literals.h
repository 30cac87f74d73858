#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "colonnade/session.h"
#include "sql/parse/ast.h"
#include "sql/parse/lexer.h"

namespace colonnade {

// Appends the value of a string token, with Hive's escapes applied.
void AppendUnescaped(std::string& out, std::string_view token);

// The reverse: a literal whose value is `bytes`.
std::string QuoteString(std::string_view bytes);
std::string QuoteName(std::string_view name);

// Reads a number of at most 18 digits that has no exponent and no suffix.
std::optional<ast::Values::Cell> ReadPlainNumber(std::string_view token);

// The literal that such a number is: an INT, a BIGINT, or a DECIMAL that just holds it.
ast::Expr PlainNumberLiteral(const ast::Values::Cell& number, size_t offset);

// The literal that any number token is.
ast::Expr NumberLiteral(const Token& token);

// `DATE 'text'` or `TIMESTAMP 'text'`. Unlike a cast, it fails on bad text.
ast::Expr TypedLiteral(const Type& type, const std::string& text, size_t offset);

// The literal that a `?` stands for.
ast::Expr ParameterLiteral(const Parameter& parameter, size_t offset);

}  // namespace colonnade
