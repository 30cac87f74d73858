#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "colonnade/session.h"
#include "sql/parse/statement.h"

namespace colonnade {

// Parses one HiveQL statement, which may end in `;`. `text` must outlive the result.
// Each `?` becomes a literal with the value of the next parameter, and all must be used.
// Throws StatementError: kInvalid, kLimit, or kUnsupported for HiveQL that Colonnade lacks.
// A statement whose tree would take more than `memory_bytes` is over the limit.
ast::Statement ParseStatement(std::string_view text, std::span<const Parameter> parameters = {},
                              size_t memory_bytes = SIZE_MAX);

// The same, for a statement that will not be run: see TokenCursor::AllowUnbound. Returns the count
// of question marks too.
std::pair<ast::Statement, size_t> ParseUnbound(std::string_view text,
                                               std::span<const Parameter> parameters,
                                               size_t memory_bytes = SIZE_MAX);

// Parses the text that a statement kept of an expression, such as a CHECK's.
ast::Expr ParseExpression(std::string_view text);

}  // namespace colonnade
