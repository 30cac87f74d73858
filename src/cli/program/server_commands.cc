#include "cli/program/server_commands.h"

#include <fmt/format.h>

#include <fstream>
#include <memory>

#include "cli/program/checks.h"
#include "cli/program/deploy_commands.h"
#include "cli/query_commands.h"
#include "cli/terminal.h"
#include "cli/user_commands.h"
#include "server/server.h"

namespace colonnade {
namespace {

void AddPorts(CLI::App& command, ServerOptions& options) {
  command.option_defaults()->group("PORTS (0 lets the system pick)");
  command
      .add_option("--listen", options.listen,
                  "Address to listen on; any but loopback needs users (default: 127.0.0.1)")
      ->option_text("HOST");
  for (Port& port : options.ports) {
    const auto set = [&port](const std::string& text) {
      port.number = text == "off" ? std::nullopt : std::optional<uint16_t>(std::stoi(text));
    };
    const auto check = [](const std::string& text) {
      const bool fits = text == "off" || Between(0, UINT16_MAX)(text).empty();
      return fits ? "" : "give a number up to 65535, or off";
    };
    command
        .add_option_function<std::string>(
            fmt::format("--{}-port", port.name), set,
            fmt::format("{} (default: {})", port.purpose, *port.number))
        ->check(check)
        ->option_text("N|off");
  }
}

void AddSafety(CLI::App& command, ServerOptions& options) {
  command.option_defaults()->group("SAFETY");
  CLI::Option* certificate = command.add_option("--tls-certificate", options.tls_certificate,
                                                "PEM chain; ports that log in then need TLS");
  CLI::Option* key = command.add_option("--tls-key", options.tls_key, "Its PEM private key");
  certificate->option_text("FILE")->needs(key);
  key->option_text("FILE")->needs(certificate);
  command
      .add_option("--allow-address", options.gate.addresses,
                  "Who may use HBase's Thrift ports, with USER's rights or else with all")
      ->option_text("RANGE[=USER]...");
  command
      .add_option("--allow-host", options.gate.hosts,
                  "A name by which HTTP clients without a password may call this server")
      ->option_text("NAME...");
  command
      .add_option("--allow-folder", options.gate.folders,
                  "A folder whose files statements may name, besides DIR/warehouse")
      ->option_text("FOLDER...");
}

void AddLimits(CLI::App& command, ServerOptions& options) {
  command.option_defaults()->group("LIMITS");
  ServiceLimits& limits = options.limits;
  AddLimit(command, "--max-connections", limits.connections, "Open connections");
  AddLimit(command, "--max-sessions", limits.sessions, "Open SQL sessions");
  AddLimit(command, "--max-scanners", limits.scanners, "Open scanners");
  AddLimit(command, "--max-running", limits.running, "Statements at work; others wait");
  AddLimit(command, "--login-seconds", options.gate.login_seconds,
           "Time to shake hands and log in");
  AddSizeLimit(command, "--max-message", limits.message_bytes, "One request", 1024,
               size_t{1} << 30);
  AddSizeLimit(command, "--max-uploads", limits.upload_bytes, "Clients' files held at once", 1024,
               SIZE_MAX);
}

void AddCluster(CLI::App& command, ServerOptions& options) {
  command.option_defaults()->group("IN A CLUSTER (--db mongodb://...)");
  command
      .add_option("--advertise", options.advertised_host,
                  "The name by which other nodes reach this one (default: that of --listen)")
      ->option_text("HOST");
  command
      .add_option("--tidy-seconds", options.tidy_seconds,
                  "How often it looks for space to give back (default: 60)")
      ->check(Between(1, 86'400))
      ->option_text("N");
}

void AddServe(CLI::App& app, Arguments& arguments) {
  struct Settings {
    ServerOptions options;
    std::string config;
    std::string durability;
    std::string log_level = "info";
  };
  const auto settings = std::make_shared<Settings>();
  CLI::App& command =
      AddCommand(app, "serve", "Serve HBase, Hive and Colonnade clients", arguments);
  DescribeDatabase(command,
                   "Database folder, created on first use, or mongodb://... for a cluster");
  const std::vector<std::string> levels(Log::kLevelNames.begin(), Log::kLevelNames.end());
  command.add_option("--config", settings->config, "TOML file of these options; flags override it")
      ->check(CLI::ExistingFile)
      ->configurable(false)
      ->option_text("FILE");
  command
      .add_option("--log-level", settings->log_level, "The least that is logged (default: info)")
      ->check(OneOf(levels))
      ->option_text("debug|info|warning|error");
  command
      .add_option("--hbase-durability", settings->durability,
                  "Whether HBase clients' writes wait for the disk (default: synced)")
      ->check(OneOf({"synced", "relaxed"}))
      ->option_text("synced|relaxed");
  AddPorts(command, settings->options);
  AddSafety(command, settings->options);
  AddLimits(command, settings->options);
  AddTablespaceOptions(command, settings->options.tablespaces);
  AddCluster(command, settings->options);
  command.allow_config_extras(CLI::config_extras_mode::error);
  command.footer("It prints a line `NAME ADDRESS` for each port, the console's URL, and `ready`.");
  command.callback([&arguments, &command, settings] {
    if (!settings->config.empty()) {
      // CLI11 looks for a file only at the top level. This fills in the options that are not set,
      // and calls back again.
      std::ifstream file(std::exchange(settings->config, {}));
      if (!file) throw CLI::FileError("Cannot read the file of --config");
      command.parse_from_stream(file);
      return;
    }
    ServerOptions& options = settings->options;
    options.location = FolderOrCluster(arguments.folder);
    options.database = arguments.database;
    if (settings->durability == "relaxed") options.hbase_durability = Durability::kRelaxed;
    options.log_level = static_cast<Log::Level>(
        std::ranges::find(Log::kLevelNames, settings->log_level) - Log::kLevelNames.begin());
    RunServer(options, [](const std::string& addresses) { WriteOutput(addresses + "ready\n"); });
  });
}

CLI::App& AddAction(CLI::App& group, const std::string& name, const std::string& summary,
                    Arguments& arguments) {
  CLI::App& action = *group.add_subcommand(name, summary);
  AddDatabase(action, arguments);
  DescribeDatabase(action, "The database");
  return action;
}

void AddUser(CLI::App& app, Arguments& arguments) {
  CLI::App& group = *app.add_subcommand("user", "Manage who may log in to the server");
  group.footer(
      "A GRANT is read, write or admin, for all databases, or such as write:sales, for one. "
      "Passwords are asked for, or read from standard input. A running server notices changes.");
  const auto request = std::make_shared<UserRequest>();
  const auto add = [&](const std::string& name, const std::string& summary,
                       void (*run)(const std::string&, const UserRequest&)) {
    CLI::App& action = AddAction(group, name, summary, arguments);
    action.add_option("NAME", request->name, "The user")->required();
    return action.callback(
        [&arguments, request, run] { run(FolderOrCluster(arguments.folder), *request); });
  };
  add("add", "Add a user", RunUserAdd)
      ->add_option("--grant", request->grants, "A right to give; may be repeated")
      ->allow_extra_args(false)
      ->option_text("GRANT");
  add("remove", "Remove a user", RunUserRemove);
  add("password", "Change a user's password", RunUserPassword);
  add("grant", "Set a user's right on a database", RunUserGrant)
      ->add_option("GRANT", request->grants, "Such as read, or write:sales")
      ->required();
  add("revoke", "Take a grant away", RunUserRevoke)
      ->add_option("GRANT", request->grants, "As `user list` shows it")
      ->required();
  AddAction(group, "list", "List the users and their rights", arguments).callback([&] {
    RunUserList(FolderOrCluster(arguments.folder));
  });
}

void AddQuery(CLI::App& app, Arguments& arguments) {
  CLI::App& group = *app.add_subcommand("query", "List or kill a server's statements");
  AddAction(group, "list", "List the running statements", arguments).callback([&] {
    RunQueryList(arguments.folder);
  });
  const auto id = std::make_shared<uint64_t>();
  AddAction(group, "kill", "Cancel a statement", arguments)
      .callback([&arguments, id] { RunQueryKill(arguments.folder, *id); })
      ->add_option("ID", *id, "As `query list` shows it")
      ->required();
}

}  // namespace

void AddServerCommands(CLI::App& app, Arguments& arguments) {
  AddServe(app, arguments);
  AddUser(app, arguments);
  AddQuery(app, arguments);
}

}  // namespace colonnade
