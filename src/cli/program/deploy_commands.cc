#include "cli/program/deploy_commands.h"

#include <memory>

#include "cli/deploy_actions.h"
#include "cli/program/checks.h"

namespace colonnade {
namespace {

// Adds a command that works on the database of --qnode or else of --db.
CLI::App& AddOperation(CLI::App& tablespace, const std::string& name, const std::string& summary,
                       Arguments& arguments, std::function<void(const DeployTarget&)> run) {
  CLI::App& command = AddCommand(tablespace, name, summary, arguments);
  const auto url = std::make_shared<std::string>();
  command
      .add_option("-q,--qnode", *url, "A server, as http://[USER@]HOST[:PORT], in place of --db")
      ->option_text("URL")
      ->group("DATABASE");
  command.callback([&arguments, url, run = std::move(run)] {
    run({*url, arguments.folder, arguments.database});
  });
  return command;
}

void AddDeploy(CLI::App& tablespace, Arguments& arguments) {
  const auto options = std::make_shared<DeployOptions>();
  CLI::App& command = AddOperation(
      tablespace, "deploy", "Serve generated tablespaces, as one new version", arguments,
      [options](const DeployTarget& target) { RunDeploy(target, *options); });
  CLI::Option* root =
      command.add_option("--root", options->root, "A tablespace's folder, or the output above it")
          ->option_text("FOLDER");
  CLI::Option* name = command
                          .add_option("--tablespacename,--tn", options->name,
                                      "The root is one tablespace, to be called this")
                          ->option_text("NAME")
                          ->needs(root);
  command
      .add_option("--tablespaces,--ts", options->subfolders,
                  "Tablespaces within the root; may be repeated")
      ->option_text("NAME...")
      ->needs(root)
      ->excludes(name);
  CLI::Option* statements = command
                                .add_option("--init-statements,--is", options->init_statements,
                                            "SQL that sets up each connection; may be repeated")
                                ->option_text("SQL...");
  command
      .add_option("-c,--config-file", options->config_file,
                  "A JSON list of {tablespace, sourcePath, replication, initStatements}")
      ->transform(LocalPath())
      ->option_text("FILE")
      ->excludes(root, statements);
  command
      .add_option("-r,--replication", options->replication,
                  "How many of a cluster's nodes keep each partition (default: 1)")
      ->check(Between(1, INT32_MAX))
      ->option_text("N");
  command.add_flag("--no-wait", options->no_wait, "Return once a server has started the deploy");
  command.footer("It prints the new version. Splout's -root, -tn, -ts and -is work too.");
}

}  // namespace

void AddDeployCommands(CLI::App& tablespace, Arguments& arguments) {
  AddDeploy(tablespace, arguments);
  const auto switches = std::make_shared<std::vector<std::string>>();
  AddOperation(tablespace, "rollback", "Serve kept versions again, all or none", arguments,
               [switches](const DeployTarget& target) { RunRollback(target, *switches); })
      .add_option("TABLESPACE", *switches, "NAME=VERSION, or NAME for the version before")
      ->required();
  const auto name = std::make_shared<std::string>();
  AddOperation(tablespace, "drop", "Remove a tablespace, with all its versions", arguments,
               [name](const DeployTarget& target) { RunDrop(target, *name); })
      .add_option("NAME", *name, "The tablespace")
      ->required();
  AddOperation(tablespace, "list", "List the deployed versions", arguments, RunListVersions);
}

void AddTablespaceOptions(CLI::App& serve, tablespace::RestOptions& options) {
  serve.option_defaults()->group("TABLESPACES");
  AddLimit(serve, "--tablespace-max-rows", options.max_rows, "Rows in one result");
  AddLimit(serve, "--tablespace-max-millis", options.max_millis, "Time for one query");
  AddLimit(serve, "--tablespace-slow-millis", options.slow_millis,
           "A query that takes this long is logged");
  AddLimit(serve, "--tablespace-deploy-seconds", options.max_deploy_seconds, "Time for one deploy");
  AddLimit(serve, "--tablespace-versions", options.kept_versions,
           "Versions kept, up to the one that is served");
  AddSizeLimit(serve, "--tablespace-max-memory", options.max_bytes,
               "For one query's work, and again its result", size_t{1} << 20, size_t{1} << 40);
  serve.add_flag("--tablespace-jsonp", options.jsonp,
                 "Honour `callback`, so that any site's pages can query");
}

}  // namespace colonnade
