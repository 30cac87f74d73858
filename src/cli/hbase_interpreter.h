#pragma once

#include <memory>

#include "cli/shell.h"
#include "shells/workbench.h"

namespace colonnade {

// The HBase shell's commands. `workbench` must outlive the result.
std::unique_ptr<Interpreter> MakeHBaseInterpreter(Workbench& workbench,
                                                  const hbase::Settings& settings);

}  // namespace colonnade
