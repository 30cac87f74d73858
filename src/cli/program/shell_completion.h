#pragma once

// Tab completion in bash, zsh and fish. Their scripts know no command or option: they ask the
// program, which looks in its parser.

#include <CLI/CLI.hpp>
#include <span>
#include <string>

namespace colonnade {

// Adds `completion`, which prints a shell's script.
void AddCompletionCommand(CLI::App& app);

// If `arguments` are such a script's request, prints a line `WORD<tab>MEANING` for each way to
// finish the last of them, and returns true. With no lines, the shell offers files.
bool AnswerCompletionRequest(const CLI::App& app, std::span<const std::string> arguments);

}  // namespace colonnade
