#pragma once

#include <map>
#include <span>
#include <string>

#include "hbase_shell/command.h"
#include "hbase_shell/lexer.h"

namespace colonnade::hbase {

using Variables = std::map<std::string, Argument>;

// Parses `[variable =] [table.]name argument, ...` or `variable = value`.
// Throws kInvalid or kUnsupported, with the line and the column.
Command ParseCommand(std::span<const Token> tokens, const Variables& variables);

}  // namespace colonnade::hbase
