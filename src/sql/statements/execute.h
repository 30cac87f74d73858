#pragma once

#include <span>
#include <string_view>

#include "colonnade/session.h"
#include "sql/parse/position.h"
#include "sql/statements/result.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// Parses and runs one statement, which starts at `origin` in its script. Errors, those from reading
// the result too, begin with a line and a column, unless they are kCancelled.
Result ExecuteStatement(std::string_view written, TextPosition origin,
                        std::span<const Parameter> parameters, SessionState& session);

}  // namespace colonnade
