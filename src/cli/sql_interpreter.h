#pragma once

#include <memory>

#include "api/instance.h"
#include "cli/result_printer.h"
#include "cli/shell.h"

namespace colonnade {

// HiveQL. `database` must outlive the result.
std::unique_ptr<Interpreter> MakeSqlInterpreter(Instance& database, OutputFormat format);

}  // namespace colonnade
