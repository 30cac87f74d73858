#pragma once

#include <memory>

#include "cli/result_printer.h"
#include "cli/shell.h"
#include "shells/workbench.h"

namespace colonnade {

// HiveQL. `workbench` must outlive the result.
std::unique_ptr<Interpreter> MakeSqlInterpreter(Workbench& workbench, OutputFormat format);

}  // namespace colonnade
