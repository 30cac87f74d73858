#pragma once

#include <span>
#include <utility>

#include "base/access.h"
#include "base/cancel.h"
#include "hbase_shell/lexer.h"
#include "hbase_shell/output.h"
#include "hbase_shell/parser.h"
#include "tables/warehouse.h"

namespace colonnade::hbase {

// One user's HBase shell, with its variables. Not thread-safe.
class ShellSession {
 public:
  ShellSession(Warehouse& warehouse, Access access, const Settings& settings)
      : warehouse_(warehouse), access_(std::move(access)), settings_(settings) {}

  // Runs one command from the lexer, and writes what HBase's shell prints. Returns false if it asks
  // to leave. An error in a script gives its line.
  bool Run(std::span<const Token> tokens, const Console& console, const CancelToken& cancel);

 private:
  Argument Execute(const Command& command, uint64_t line, Output& out, const CancelToken& cancel);

  Warehouse& warehouse_;
  const Access access_;
  const Settings settings_;
  Variables variables_;
};

}  // namespace colonnade::hbase
