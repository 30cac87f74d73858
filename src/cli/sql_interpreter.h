#pragma once

#include <memory>

#include "api/database.h"
#include "cli/result_printer.h"
#include "cli/shell.h"

namespace colonnade {

// HiveQL. `database` must outlive the result.
std::unique_ptr<Interpreter> MakeSqlInterpreter(Database& database, OutputFormat format);

}  // namespace colonnade
