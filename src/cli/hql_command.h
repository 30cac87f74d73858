#pragma once

#include <optional>
#include <string>

#include "cli/shell.h"
#include "shells/workbench.h"

namespace colonnade {

struct HqlOptions {
  // Never prompts, and echoes the lines of standard input to standard error.
  bool batch = false;
  // Silent, echoes to standard output, and carries on after errors.
  bool test_mode = false;
  bool no_prompt = false;
  bool silent = false;
  bool times_as_nanoseconds = false;
  std::optional<std::string> initial_namespace;
};

// Runs the HQL shell, reporting its errors, and returns the status for the program.
int RunHql(Workbench& workbench, ScriptSource source, const HqlOptions& options);

}  // namespace colonnade
