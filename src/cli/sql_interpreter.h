#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/result_printer.h"
#include "cli/shell.h"
#include "shells/workbench.h"

namespace colonnade {

struct SqlOptions {
  OutputFormat format = OutputFormat::kTsv;
  std::string database;  // To start in, unless it is empty.
  // Each is NAME=VALUE.
  std::vector<std::string> variables;
  std::vector<std::string> settings;
  std::vector<std::string> first_scripts;
  bool silent = false;
  bool echoes = false;
};

// HiveQL. `workbench` must outlive the result.
std::unique_ptr<Interpreter> MakeSqlInterpreter(Workbench& workbench, const SqlOptions& options);

}  // namespace colonnade
