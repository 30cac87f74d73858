#pragma once

#include <string_view>

#include "sql/parse/statement.h"

namespace colonnade {

// Parses one HiveQL statement, which may end in `;`. `text` must outlive the result.
// Throws StatementError: kInvalid, kLimit, or kUnsupported for HiveQL that Colonnade lacks.
ast::Statement ParseStatement(std::string_view text);

}  // namespace colonnade
