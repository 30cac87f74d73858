#pragma once

#include <memory>

#include "api/instance.h"
#include "cli/shell.h"
#include "hbase_shell/output.h"

namespace colonnade {

// The HBase shell's commands. `database` must outlive the result.
std::unique_ptr<Interpreter> MakeHBaseInterpreter(Instance& database,
                                                  const hbase::Settings& settings);

}  // namespace colonnade
