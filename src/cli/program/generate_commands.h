#pragma once

#include "cli/program/commands.h"

namespace colonnade {

// Adds `generate` and `simple-generate` under the `tablespace` command.
void AddGenerateCommands(CLI::App& tablespace, Arguments& arguments);

}  // namespace colonnade
