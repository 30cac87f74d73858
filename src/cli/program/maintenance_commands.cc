#include "cli/program/maintenance_commands.h"

#include <memory>

#include "cli/maintenance_actions.h"
#include "cli/program/checks.h"
#include "cli/user_commands.h"
#include "node/cluster_url.h"
#include "s3/urls.h"

namespace colonnade {
namespace {

constexpr int kFoundDamage = 3;

struct MaintenanceOptions {
  std::string backups;
  std::optional<uint64_t> keep;
  std::optional<uint64_t> number;
  bool no_repair = false;
  bool accept_loss = false;
  bool list = false;
  bool verify = false;
};
using SharedOptions = std::shared_ptr<MaintenanceOptions>;

CLI::App& AddMaintenance(CLI::App& app, const std::string& name, const std::string& summary,
                         const std::string& database, Arguments& arguments) {
  CLI::App& command = AddCommand(app, name, summary, arguments);
  DescribeDatabase(command, database);
  return command;
}

void AddBackupFolder(CLI::App& command, std::string& folder, const std::string& help) {
  command.add_option("BACKUP", folder, help)->required()->check([](const std::string& name) {
    const bool is_path = !name.empty() && name.find("://") == std::string::npos;
    return is_path || s3::NamesS3(name) ? "" : "give a folder's path, or s3://BUCKET/PREFIX";
  });
}

CLI::Option* AddCount(CLI::App& command, const std::string& name, std::optional<uint64_t>& count,
                      const std::string& help) {
  return command.add_option(name, count, help)->check(Between(1, INT32_MAX))->option_text("N");
}

constexpr const char* kExistingDatabase =
    "Database folder, a cluster's URL, or colonnade://[USER@]HOST[:PORT]";

void AddCheck(CLI::App& app, Arguments& arguments, const SharedOptions& options) {
  CLI::App& command =
      AddMaintenance(app, "check", "Verify all that is stored, and repair mirrors and indexes",
                     kExistingDatabase, arguments);
  command.add_flag("--no-repair", options->no_repair, "Only report, and count any fault as damage");
  command
      .add_flag("--accept-loss", options->accept_loss,
                "If the store's log is damaged, go on without the writes that it has lost")
      ->excludes("--no-repair");
  command.footer(
      "The status is 0 if the database is sound or was repaired, and 3 if it is damaged.");
  command.callback([&arguments, options] {
    if (options->accept_loss) RunAcceptLoss(FolderOnly(arguments.folder));
    const bool sound = RunCheck({arguments.folder, arguments.database}, !options->no_repair);
    arguments.status = sound ? 0 : kFoundDamage;
  });
}

void AddBackup(CLI::App& app, Arguments& arguments, const SharedOptions& options) {
  CLI::App& command = AddMaintenance(app, "backup", "Add a backup to a folder, while work goes on",
                                     kExistingDatabase, arguments);
  AddBackupFolder(command, options->backups,
                  "A folder or s3:// prefix, new or of earlier backups. Through colonnade:// it is "
                  "the server's");
  CLI::Option* keep = AddCount(command, "--keep", options->keep,
                               "Afterwards, remove all but the last N backups of this database");
  command.add_flag("--list", options->list, "List the folder's backups, and make none")
      ->excludes(keep);
  command.footer("It writes only what the folder lacks, and prints the new backup's number.");
  command.callback([&arguments, options] {
    if (options->list) {
      RunListBackups(options->backups);
    } else {
      RunBackup({arguments.folder, arguments.database}, options->backups, options->keep);
    }
  });
}

void AddRestore(CLI::App& app, Arguments& arguments, const SharedOptions& options) {
  CLI::App& command =
      AddMaintenance(app, "restore", "Make a database from a backup, or verify one",
                     "A new or empty folder, or the URL of a cluster without tables", arguments);
  AddBackupFolder(command, options->backups, "A folder or s3:// prefix of backups");
  AddCount(command, "--number", options->number, "Which backup (default: the latest)");
  command.add_flag("--verify", options->verify, "Read and verify the backup, and restore nothing");
  command.callback([&arguments, options] {
    if (options->verify) {
      RunVerifyBackup(options->backups, options->number, arguments.database);
    } else {
      const std::string& location = arguments.folder;
      RunRestore(options->backups, options->number,
                 IsClusterUrl(location) ? location : FolderOnly(location).native(),
                 arguments.database);
    }
  });
}

}  // namespace

void AddMaintenanceCommands(CLI::App& app, Arguments& arguments) {
  const auto options = std::make_shared<MaintenanceOptions>();
  AddCheck(app, arguments, options);
  AddBackup(app, arguments, options);
  AddRestore(app, arguments, options);
}

}  // namespace colonnade
