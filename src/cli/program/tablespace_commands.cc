#include "cli/program/tablespace_commands.h"

#include "cli/program/deploy_commands.h"
#include "cli/program/generate_commands.h"

namespace colonnade {
namespace {

constexpr const char* kTablespaceCommand = "tablespace";

}  // namespace

void AddTablespaceCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& tablespace = *app.add_subcommand(
      kTablespaceCommand, "Build and deploy partitioned, read-only tables, as Splout does");
  AddGenerateCommands(tablespace, arguments);
  AddDeployCommands(tablespace, arguments);
}

std::vector<std::string> WithSploutFlagsDoubled(CLI::App& app, std::span<char*> arguments) {
  std::vector<std::string> words(arguments.begin(), arguments.end());
  if (words.size() < 2 || words[0] != kTablespaceCommand) return words;
  CLI::App* command = app.get_subcommand(kTablespaceCommand)->get_subcommand_no_throw(words[1]);
  for (size_t i = 2; command != nullptr && i < words.size(); ++i) {
    std::string& word = words[i];
    if (!word.starts_with('-')) continue;
    if (word.size() > 2 &&
        command->get_option_no_throw("-" + word.substr(0, word.find('='))) != nullptr) {
      word.insert(0, "-");
    }
    // A value may start with a dash too.
    const CLI::Option* option = command->get_option_no_throw(word);
    if (option != nullptr && option->get_items_expected_min() > 0) ++i;
  }
  return words;
}

}  // namespace colonnade
