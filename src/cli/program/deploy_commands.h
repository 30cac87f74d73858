#pragma once

#include "cli/program/commands.h"
#include "tablespace/rest/options.h"

namespace colonnade {

// Adds `deploy`, `rollback`, `drop` and `list` under the `tablespace` command.
void AddDeployCommands(CLI::App& tablespace, Arguments& arguments);

// Adds the options of `serve` that concern tablespaces.
void AddTablespaceOptions(CLI::App& serve, tablespace::RestOptions& options);

}  // namespace colonnade
