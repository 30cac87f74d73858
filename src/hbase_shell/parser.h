#pragma once

#include <span>

#include "hbase_shell/command.h"
#include "hbase_shell/lexer.h"
#include "hbase_shell/variables.h"

namespace colonnade::hbase {

// Parses `[variable =] [table.]name argument, ...` or `variable = value`.
// Throws kInvalid, kLimit or kUnsupported, with the line and the column.
Command ParseCommand(std::span<const Token> tokens, const Variables& variables);

}  // namespace colonnade::hbase
