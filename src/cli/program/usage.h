#pragma once

// How the program describes its commands, and a wrong use of them.

#include <CLI/CLI.hpp>
#include <span>
#include <string>
#include <vector>

namespace colonnade {

// Commands inherit this, so it must come before they are added.
void SetUpHelp(CLI::App& app);

// Hive's and Splout's options have one dash and several letters, and the parser would take `-root`
// for `-r oot`. Returns the program's arguments with a second dash before each of those.
std::vector<std::string> WithDashesDoubled(CLI::App& app, std::span<char*> arguments);

struct UsageWord {
  std::string text;
  std::string meaning;
};

// Those that the help of `command` lists. Options are given by their long names.
std::vector<UsageWord> CommandsOf(const CLI::App& command);
std::vector<UsageWord> OptionsOf(const CLI::App& command);

// After parsing: whether the arguments end at a group of commands, such as `colonnade user`.
bool LacksCommand(const CLI::App& app);

void ReportUsageError(const CLI::App& app, const CLI::ParseError& error);

}  // namespace colonnade
