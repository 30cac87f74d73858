#pragma once

#include <span>

#include "hbase_shell/command.h"
#include "hbase_shell/lexer.h"

namespace colonnade::hbase {

// Parses `name argument, ...`. Throws kInvalid or kUnsupported, with the line and the column.
Command ParseCommand(std::span<const Token> tokens);

}  // namespace colonnade::hbase
