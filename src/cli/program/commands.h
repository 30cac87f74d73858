#pragma once

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <string>

#include "cli/hql_command.h"
#include "cli/import_command.h"
#include "cli/location.h"
#include "cli/shell.h"
#include "cli/sql_interpreter.h"

namespace colonnade {

struct Arguments {
  remote::OpenedLocation Open() const { return OpenAskingForPassword(folder, database); }

  std::string folder = "colonnade-data";  // Or a server's URL.
  DatabaseOptions database;
  ScriptSource script;
  SqlOptions sql{::isatty(STDOUT_FILENO) != 0 ? OutputFormat::kTable : OutputFormat::kTsv};
  bool iso_times = false;
  ImportOptions import;
  HqlOptions hql;
  int status = 0;
};

// Adds --db. The description is given its default.
CLI::Option* AddDatabase(CLI::App& command, Arguments& arguments);
void DescribeDatabase(CLI::App& command, const std::string& description);

// Adds a command with the options that name and size a database.
CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& summary,
                     Arguments& arguments);

// These add an option whose help shows the present value of `limit` as its default.
void AddLimit(CLI::App& command, const std::string& name, size_t& limit, std::string_view what);
void AddSizeLimit(CLI::App& command, const std::string& name, size_t& limit, std::string_view what,
                  size_t least_bytes, size_t most_bytes);

// Adds the shells and `import`.
void AddClientCommands(CLI::App& app, Arguments& arguments);

}  // namespace colonnade
