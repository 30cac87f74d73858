#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "sql/parse/statement.h"
#include "sql/statements/session_state.h"

namespace colonnade {

// Throws kUnsupported unless it is an INSERT INTO, UPDATE, DELETE or MERGE.
void RequireRepeatable(const ast::Statement& statement);

// Runs `count` statements, which differ only in their parameters, as one atomic write. None sees
// what another wrote. Returns how many rows they wrote or changed.
uint64_t RunRepeatedWrite(size_t count, const std::function<ast::Statement(size_t)>& parse,
                          SessionState& session);

}  // namespace colonnade
