#pragma once

#include "cli/program/commands.h"

namespace colonnade {

// Adds `serve` and `user`.
void AddServerCommands(CLI::App& app, Arguments& arguments);

}  // namespace colonnade
