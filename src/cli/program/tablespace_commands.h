#pragma once

#include <span>
#include <string>
#include <vector>

#include "cli/program/commands.h"

namespace colonnade {

// Adds `tablespace`, and the commands under it.
void AddTablespaceCommands(CLI::App& app, Arguments& arguments);

// Splout's flags have one dash and several letters, and the parser would take `-root` for `-r oot`.
// Returns the program's arguments with a second dash before each of those.
std::vector<std::string> WithSploutFlagsDoubled(CLI::App& app, std::span<char*> arguments);

}  // namespace colonnade
