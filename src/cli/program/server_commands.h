#pragma once

#include "cli/program/commands.h"

namespace colonnade {

// Adds `serve`, `user` and `query`.
void AddServerCommands(CLI::App& app, Arguments& arguments);

}  // namespace colonnade
