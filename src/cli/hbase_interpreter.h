#pragma once

#include <memory>

#include "api/instance.h"
#include "cli/shell.h"

namespace colonnade {

// The HBase shell's commands. `database` must outlive the result.
std::unique_ptr<Interpreter> MakeHBaseInterpreter(Instance& database);

}  // namespace colonnade
