#pragma once

#include "cli/program/commands.h"

namespace colonnade {

// Adds `check`, `backup` and `restore`.
void AddMaintenanceCommands(CLI::App& app, Arguments& arguments);

}  // namespace colonnade
