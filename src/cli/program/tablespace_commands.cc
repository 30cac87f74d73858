#include "cli/program/tablespace_commands.h"

#include "cli/program/deploy_commands.h"
#include "cli/program/generate_commands.h"

namespace colonnade {

void AddTablespaceCommands(CLI::App& app, Arguments& arguments) {
  CLI::App& tablespace = *app.add_subcommand(
      "tablespace", "Build and deploy partitioned, read-only tables, as Splout does");
  AddGenerateCommands(tablespace, arguments);
  AddDeployCommands(tablespace, arguments);
}

}  // namespace colonnade
