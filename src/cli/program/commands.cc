#include "cli/program/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/version.h"
#include "cli/hbase_interpreter.h"
#include "cli/program/checks.h"
#include "hbase_gateway/import/import.h"
#include "remote/shells/remote_workbench.h"

namespace colonnade {
namespace {

// Adds an option whose value is one of the words in `choices`.
template <typename T>
CLI::Option* AddChoice(CLI::App& command, const std::string& name, T& target,
                       const std::vector<std::pair<std::string, T>>& choices,
                       const std::string& help) {
  const auto choose = [&target, choices](const std::string& word) {
    target = std::ranges::find(choices, word, &std::pair<std::string, T>::first)->second;
  };
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  return command.add_option_function<std::string>(name, choose, help)
      ->check(OneOf(words))
      ->option_text(CLI::detail::join(words, "|"));
}

CLI::App& AddShell(CLI::App& app, const std::string& name, const std::string& summary,
                   Arguments& arguments) {
  CLI::App& command = AddCommand(app, name, summary, arguments);
  CLI::Option* text = command.add_option_function<std::string>(
      "-e,--execute", [&](const std::string& value) { arguments.script.text = value; },
      "Run this text and exit");
  CLI::Option* file = command.add_option_function<std::string>(
      "-f,--file", [&](const std::string& value) { arguments.script.file = value; },
      "Run this script and exit");
  text->option_text("TEXT")->excludes(file->option_text("FILE"));
  return command;
}

void AddSql(CLI::App& app, Arguments& arguments) {
  CLI::App& command = AddShell(app, "sql", "Run HiveQL", arguments);
  SqlOptions& options = arguments.sql;
  AddChoice(command, "--format", options.format,
            {{"table", OutputFormat::kTable},
             {"tsv", OutputFormat::kTsv},
             {"csv", OutputFormat::kCsv},
             {"json", OutputFormat::kJson}},
            "How to print results (default: table on a terminal, and otherwise tsv)");
  command.add_option("--database", options.database, "Start in this database")->option_text("NAME");
  const auto add_assignments = [&](const std::string& name, std::vector<std::string>& list,
                                   const std::string& help) {
    command.add_option(name, list, help + "; may be repeated")
        ->allow_extra_args(false)
        ->check([](const std::string& text) {
          return text.find('=') == std::string::npos || text.starts_with('=') ? "give NAME=VALUE"
                                                                              : "";
        })
        ->option_text("NAME=VALUE");
  };
  add_assignments("-d,--hivevar,--define", options.variables, "What ${NAME} stands for");
  add_assignments("--hiveconf", options.settings, "A setting, as with SET");
  command.add_option("-i,--init", options.first_scripts, "Run this script first; may be repeated")
      ->allow_extra_args(false)
      ->option_text("FILE");
  command.add_flag("-S,--silent", options.silent, "Hide row counts and times");
  command.add_flag("-v,--verbose", options.echoes, "Print each statement before its result");
  command.footer(
      "Without -e or -f, statements come from standard input. The first error ends a script. "
      "The command `help` lists some to start with.");
  command.callback([&] {
    const auto workbench = remote::WorkbenchAt(arguments.Open());
    RunShell(*MakeSqlInterpreter(*workbench, options), arguments.script);
  });
}

void AddHBase(CLI::App& app, Arguments& arguments) {
  CLI::App& command = AddShell(app, "hbase", "Run HBase shell commands", arguments);
  command.add_flag("-n,--noninteractive", "Accepted for HBase's scripts; it changes nothing");
  AddChoice(command, "--timestamp-format", arguments.iso_times, {{"epoch", false}, {"iso", true}},
            "Print timestamps as milliseconds, or as local time (default: epoch)");
  command.footer(
      "Without -e or -f, commands come from standard input. The first error ends a script. "
      "The command `help` lists the others.");
  command.callback([&] {
    const auto workbench = remote::WorkbenchAt(arguments.Open());
    const hbase::Settings settings{Version(), arguments.script.prompts(), arguments.iso_times};
    RunShell(*MakeHBaseInterpreter(*workbench, settings), arguments.script);
  });
}

void AddHql(CLI::App& app, Arguments& arguments) {
  CLI::App& command = AddShell(app, "hql", "Run Hypertable's HQL", arguments);
  HqlOptions& options = arguments.hql;
  const auto add_synonym = [&](const std::string& name, const std::string& original, auto& target) {
    command
        .add_option_function<std::string>(
            name, [&target](const std::string& value) { target = value; },
            "The same as " + original)
        ->option_text(command.get_option(original)->get_option_text())
        ->excludes("-e", "-f");
  };
  add_synonym("--exec", "-e", arguments.script.text);
  add_synonym("--command-file", "-f", arguments.script.file);
  command.add_option("--namespace", options.initial_namespace, "Start in this namespace")
      ->option_text("PATH");
  command.add_flag("--batch", options.batch, "Do not prompt, and echo standard input");
  command.add_flag("--no-prompt", options.no_prompt, "Do not prompt");
  command.add_flag("-S,--silent", options.silent, "Hide progress, statistics and notices");
  command.add_flag("--test-mode", options.test_mode,
                   "Be silent, echo standard input among the results, and go on after errors");
  AddChoice(command, "--timestamp-format", options.times_as_nanoseconds,
            {{"default", false}, {"nanoseconds", true}}, "How DISPLAY_TIMESTAMPS prints");
  command.footer(
      "Without -e or -f, statements come from standard input. The first error ends a script, "
      "with status 2. The command `help` lists the statements.");
  command.callback([&] {
    const auto workbench = remote::WorkbenchAt(arguments.Open());
    arguments.status = RunHql(*workbench, arguments.script, options);
  });
}

void RefuseFileOptions(const CLI::App& import) {
  if (import.count("FILE") > 1) throw CLI::ValidationError("An HBase table is imported alone");
  for (const CLI::Option* option : import.parse_order()) {
    if (option->nonpositional() && option->get_group() != "DATABASE" &&
        option->get_name() != "--table") {
      throw CLI::ValidationError(option->get_name(), "is for files, not for an HBase table");
    }
  }
}

void AddImport(CLI::App& app, Arguments& arguments) {
  CLI::App& command = AddCommand(
      app, "import", "Load CSV, TSV, JSON Lines, Parquet, ORC or an HBase table", arguments);
  ImportOptions& options = arguments.import;
  FileOptions& files = options.file_options;
  const auto add_list = [&](const std::string& name, std::vector<std::string>& list,
                            const std::string& help) {
    return command.add_option(name, list, help)->allow_extra_args(false);
  };
  command
      .add_option("FILE", options.files,
                  "Files, gzipped or not; - for standard input; or hbase://HOST[:PORT]/TABLE")
      ->required()
      ->option_text("...");
  command
      .add_option("--table", options.table, "Table to create or add to, as NAME or DATABASE.NAME")
      ->option_text("NAME");
  add_list("--key", options.key, "Make a wide table with this row key; importing again upserts")
      ->delimiter(',')
      ->option_text("COLUMN,...");
  AddChoice(command, "--format", files.format,
            {{"csv", FileFormat::kCsv},
             {"tsv", FileFormat::kTsv},
             {"jsonl", FileFormat::kJsonLines},
             {"parquet", FileFormat::kParquet},
             {"orc", FileFormat::kOrc}},
            "The files' format (default: told from their contents)");
  command
      .add_option("--delimiter", files.delimiter,
                  "Field separator, such as ';' or '\\t' (default: told from the first line)")
      ->option_text("CHAR");
  command
      .add_option("--encoding", files.encoding,
                  "The text's encoding, such as WINDOWS-1252 or UTF-16 (default: UTF-8)")
      ->option_text("NAME");
  command.add_option("--skip", files.skip_lines, "Ignore this many lines at the top of each file")
      ->option_text("N");
  command.add_flag_callback(
      "--no-header", [&] { files.header = false; }, "The first line is data, not column names");
  add_list("--columns", files.column_names, "Column names, in place of the header's")
      ->delimiter(',')
      ->option_text("NAME,...");
  command.add_flag_callback(
      "--no-quotes", [&] { files.quotes = false; }, "Double quotes are ordinary characters");
  add_list("--null", options.null_texts, "Text that means NULL in every column; may be repeated")
      ->option_text("TEXT");
  add_list("--type", options.types, "A new column's type, such as zip=string; may be repeated")
      ->option_text("COLUMN=TYPE");
  command.add_flag("--all-strings", options.all_strings, "Make new columns STRING");
  command.footer("A bad line fails the import, which then changes nothing.");
  command.callback([&] {
    if (options.files.front().starts_with(kHbaseScheme)) {
      RefuseFileOptions(command);
      RunHbaseImport(*remote::DatabaseAt(arguments.Open()), options.files.front(), options.table);
    } else {
      if (command.count("--table") == 0) throw CLI::RequiredError("--table");
      RunImport(*remote::WorkbenchAt(arguments.Open()), options);
    }
  });
}

}  // namespace

CLI::Option* AddDatabase(CLI::App& command, Arguments& arguments) {
  return command.add_option("--db", arguments.folder)->envname("COLONNADE_DB")->option_text("DIR");
}

void DescribeDatabase(CLI::App& command, const std::string& description) {
  command.get_option("--db")->description(description +
                                          " (default: $COLONNADE_DB, then ./colonnade-data)");
}

CLI::App& AddCommand(CLI::App& app, const std::string& name, const std::string& summary,
                     Arguments& arguments) {
  constexpr size_t kMaxThreads = 1024;
  constexpr size_t kMinMemoryBytes = size_t{64} << 20;
  CLI::App& command = *app.add_subcommand(name, summary);
  AddDatabase(command, arguments)->group("DATABASE");
  DescribeDatabase(command,
                   "Database folder, created on first use, colonnade://[USER@]HOST[:PORT] for a "
                   "server, or mongodb://... for a cluster");
  command
      .add_option("--threads", arguments.database.threads, "Threads (default: one for each core)")
      ->check(Between(1, kMaxThreads))
      ->option_text("N")
      ->group("DATABASE");
  command
      .add_option("--memory", arguments.database.memory_bytes,
                  "Memory to stay within, such as 1GiB (default: half of the machine's)")
      ->transform(SizeInBytes())
      ->check([](const std::string& bytes) {
        return std::stoull(bytes) < kMinMemoryBytes ? "give at least 64MiB, with its unit" : "";
      })
      ->option_text("SIZE")
      ->group("DATABASE");
  return command;
}

void AddLimit(CLI::App& command, const std::string& name, size_t& limit, std::string_view what) {
  command.add_option(name, limit, fmt::format("{} (default: {})", what, limit))
      ->check(Between(1, INT32_MAX))
      ->option_text("N");
}

void AddSizeLimit(CLI::App& command, const std::string& name, size_t& limit, std::string_view what,
                  size_t least_bytes, size_t most_bytes) {
  const std::string usual = limit % (size_t{1} << 30) == 0 ? fmt::format("{}GiB", limit >> 30)
                                                           : fmt::format("{}MiB", limit >> 20);
  command.add_option(name, limit, fmt::format("{} (default: {})", what, usual))
      ->transform(SizeInBytes())
      ->check(Between(least_bytes, most_bytes))
      ->option_text("SIZE");
}

void AddClientCommands(CLI::App& app, Arguments& arguments) {
  AddSql(app, arguments);
  AddHBase(app, arguments);
  AddHql(app, arguments);
  AddImport(app, arguments);
}

}  // namespace colonnade
