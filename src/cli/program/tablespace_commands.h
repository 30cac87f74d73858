#pragma once

#include "cli/program/commands.h"

namespace colonnade {

// Adds `tablespace`, and the commands under it.
void AddTablespaceCommands(CLI::App& app, Arguments& arguments);

}  // namespace colonnade
