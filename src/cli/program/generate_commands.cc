#include "cli/program/generate_commands.h"

#include <fmt/ranges.h>

#include <atomic>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "cli/program/checks.h"
#include "cli/progress_bar.h"
#include "cli/terminal.h"
#include "remote/shells/remote_workbench.h"
#include "tablespace/client/server_link.h"
#include "tablespace/generate/generate.h"
#include "tablespace/generate/steps.h"

namespace colonnade {
namespace {

namespace generate = tablespace::generate;

struct GenerateFlags {
  std::string output;
  std::vector<std::string> files;
  std::string qnode;
  // For simple-generate.
  generate::Descriptor descriptor;
  generate::TableDescriptor table;
  generate::InputDescriptor input;
};

// The database that HIVE inputs read. It is opened only if there is one.
class QueriedDatabase {
 public:
  explicit QueriedDatabase(const Arguments& arguments) : arguments_(arguments) {}

  generate::QueryRows Run(const std::string& query) {
    if (!session_) {
      const std::string& location = arguments_.folder;
      if (!remote::IsUrl(location) && !std::filesystem::exists(location)) {
        Fail(ErrorCode::kNotFound, "There is no database at {}. Name one with --db", location);
      }
      workbench_ = remote::WorkbenchAt(arguments_.Open());
      session_ = workbench_->OpenSql();
      cancellable_ = session_.get();
    }
    Result result = session_->Execute(query, {}, {});
    return {std::move(result.columns), std::move(result.rows)};
  }

  // May be called from a signal handler.
  void Cancel() {
    if (SqlShell* session = cancellable_) session->Cancel();
  }

 private:
  const Arguments& arguments_;
  std::unique_ptr<Workbench> workbench_;
  std::unique_ptr<SqlShell> session_;
  std::atomic<SqlShell*> cancellable_ = nullptr;
};

tablespace::PartitionMap AskForMap(const std::string& url, const std::string& name) {
  const tablespace::ServerLink server(url);
  if (auto map = generate::ServedMap(server.Ask("GET", tablespace::TablespacePath(name))))
    return *map;
  Fail(ErrorCode::kNotFound,
       "{} does not serve it, so it has no partition map to reuse. Leave out --qnode",
       server.name());
}

void WriteReport(const generate::Report& report) {
  for (const generate::Report::Table& table : report.tables) {
    WriteMessage(fmt::format("{}: {}", table.name, CountOf(table.rows, "row")));
    const auto warn = [](const generate::Losses::Tally& tally, std::string_view noun,
                         std::string_view event) {
      if (tally.count == 0) return;
      WriteMessage(
          fmt::format("  {} {}. The first: {}", CountOf(tally.count, noun), event, tally.first));
    };
    warn(table.losses.nulls, "field", "became NULL");
    warn(table.losses.long_lines, "line", "had more fields than the schema, which were left out");
    warn(table.losses.not_utf8, "text", "had bytes that are not UTF-8, which became U+FFFD");
  }
  WriteMessage(fmt::format("Generated {}: {}, {}", report.folder.string(),
                           CountOf(report.partitions, "partition"), CountOf(report.bytes, "byte")));
}

void RunGenerate(std::span<const generate::Descriptor> descriptors, const GenerateFlags& flags,
                 const Arguments& arguments) {
  const Stopwatch stopwatch;
  CancelToken cancel;
  QueriedDatabase database(arguments);
  const InterruptScope scope([&] {
    cancel.Cancel();
    database.Cancel();
  });
  std::vector<generate::Report> reports;
  {
    ProgressBar bar;
    generate::Options options{.output = flags.output,
                              .threads = arguments.database.threads,
                              .memory_bytes = arguments.database.memory_bytes,
                              .run_query = std::bind_front(&QueriedDatabase::Run, &database),
                              .progress = std::bind_front(&ProgressBar::Show, &bar)};
    if (!flags.qnode.empty()) options.known_map = std::bind_front(AskForMap, flags.qnode);
    reports = generate::Generate(descriptors, options, cancel);
  }
  for (const generate::Report& report : reports) WriteReport(report);
  WriteMessage("Finished in " + stopwatch.Elapsed());
}

struct StepFlags {
  std::string step;
  std::string descriptor;
  std::string output;
  std::string map;
  std::string store;
};

void RunStep(const StepFlags& flags, const Arguments& arguments) {
  const generate::Descriptor descriptor = generate::ReadDescriptor(flags.descriptor);
  CancelToken cancel;
  QueriedDatabase database(arguments);
  const InterruptScope scope([&] {
    cancel.Cancel();
    database.Cancel();
  });
  generate::Options options{.output = flags.output,
                            .threads = arguments.database.threads,
                            .memory_bytes = arguments.database.memory_bytes,
                            .run_query = std::bind_front(&QueriedDatabase::Run, &database),
                            .progress = [](std::string_view, std::optional<double>) {}};
  if (flags.step == "ranges") {
    WriteOutput(generate::ChooseRanges(descriptor, options, cancel).ToJson());
    return;
  }
  if (flags.map.empty()) throw CLI::RequiredError("--map");
  const auto map = tablespace::PartitionMap::FromJson(MappedFile(flags.map).bytes());
  options.known_map = [&map](const std::string&) -> const auto& { return map; };
  if (flags.step == "route") {
    WriteOutput(
        fmt::format("{}\n", fmt::join(generate::RouteRows(descriptor, options, cancel), " ")));
  } else if (flags.step == "build") {
    WriteReport(generate::Generate({&descriptor, 1}, options, cancel).front());
  } else {
    if (flags.store.empty()) throw CLI::RequiredError("--store");
    generate::Assemble(descriptor, map, flags.store, flags.output);
  }
}

// What the tasks of a Spark job run. Not listed in the help.
void AddGenerateStep(CLI::App& tablespace, Arguments& arguments) {
  const auto flags = std::make_shared<StepFlags>();
  CLI::App& command =
      AddCommand(tablespace, "generate-step", "Run one step of a job that generates", arguments);
  command.group("");
  command.add_option("step", flags->step)
      ->required()
      ->check(CLI::IsMember({"ranges", "route", "build", "assemble"}));
  command.add_option("--descriptor", flags->descriptor, "The tablespace")->required();
  command.add_option("--output", flags->output, "The folder to work in")->required();
  command.add_option("--map", flags->map, "A file with the partition map");
  command.add_option("--store", flags->store, "The folder of the built partitions");
  command.callback([flags, &arguments] { RunStep(*flags, arguments); });
}

// Splout's flags of several letters, such as -tf, arrive with a second dash.
CLI::App& AddGenerator(CLI::App& tablespace, const std::string& name, const std::string& summary,
                       Arguments& arguments, GenerateFlags& flags) {
  CLI::App& command = AddCommand(tablespace, name, summary, arguments);
  DescribeDatabase(command,
                   "The database of HIVE inputs: a folder, or colonnade://[USER@]HOST[:PORT]");
  command.add_option("-o,--output", flags.output, "Each tablespace becomes a folder in this one")
      ->required()
      ->transform(LocalPath())
      ->option_text("DIR");
  command
      .add_option("--st,--sampling-type,--samplingType",
                  "Accepted for Splout's scripts; all rows are sampled")
      ->check(CLI::IsMember({"FULL_SCAN", "RANDOM"}, CLI::ignore_case))
      ->option_text("FULL_SCAN|RANDOM");
  command.add_option("--libjars", "Accepted for Splout's scripts; no input needs a jar")
      ->option_text("JAR,...");
  command.footer("Splout's flags may have one dash, as in -st.");
  return command;
}

void AddGenerate(CLI::App& tablespace, Arguments& arguments) {
  const auto flags = std::make_shared<GenerateFlags>();
  CLI::App& command = AddGenerator(tablespace, "generate",
                                   "Build tablespaces from JSON descriptors", arguments, *flags);
  command.add_option("--tf,--tablespacefile", flags->files, "A descriptor; may be repeated")
      ->required()
      ->transform(LocalPath())
      ->option_text("FILE");
  command.add_option("-q,--qnode", flags->qnode, "Keep the partition map that this server serves")
      ->option_text("URL");
  command.add_option("-p,--parallelism", "Accepted for Splout's scripts; see --threads")
      ->option_text("N");
  command.callback([flags, &arguments] {
    std::vector<generate::Descriptor> descriptors;
    for (const std::string& file : flags->files) {
      descriptors.push_back(generate::ReadDescriptor(file));
    }
    RunGenerate(descriptors, *flags, arguments);
  });
}

void AddInputFlags(CLI::App& command, generate::InputDescriptor& input) {
  const auto add = [&](const char* names, auto& target, const char* value, const char* help) {
    return command.add_option(names, target, help)->option_text(value)->group("INPUT");
  };
  generate::TextFormat& text = input.text;
  add("-i,--input", input.paths, "PATH", "A file, folder or pattern; may be repeated");
  add("--it,--inputType", input.type, "TYPE", "TEXT (the default), PARQUET, ORC or HIVE");
  add("--sep,--separator", text.separator, "CHAR", "Between fields (default: a tab)");
  add("--quo,--quotes", text.quote, "CHAR", "Around fields (default: none)");
  add("--esc,--escape", text.escape, "CHAR", "Makes the next character plain (default: none)");
  command
      .add_option_function<std::string>(
          "--ns,--nullstring", [&text](const std::string& value) { text.null_text = value; },
          "A field with this text and no quotes is NULL")
      ->option_text("TEXT")
      ->group("INPUT");
  command.add_flag("--sh,--skipheading", text.skip_header, "Skip each file's first line")
      ->group("INPUT");
  command.add_flag("--sq,--strictquotes", text.strict_quotes, "A field without quotes is NULL")
      ->group("INPUT");
  add("--fw,--fixedwidthfields", text.fixed_widths, "FIRST,LAST,...",
      "Each field's first and last character, from 0")
      ->delimiter(',');
  add("--hdb,--hiveDbName", input.database, "NAME", "The database of a HIVE input's table");
  add("--htn,--hiveTableName", input.table, "NAME", "The table to read");
  add("--hfl,--hiveFilter", input.filter, "SQL", "A condition on its rows");
  add("--hiveQuery", input.query, "SQL", "A HiveQL query to read, in place of a table");
  command.add_option("--cc,--cascadingColumns")->group("");
}

void AddSimpleGenerate(CLI::App& tablespace, Arguments& arguments) {
  const auto flags = std::make_shared<GenerateFlags>();
  CLI::App& command = AddGenerator(tablespace, "simple-generate", "Build a tablespace of one table",
                                   arguments, *flags);
  const auto add = [&](const char* names, auto& target, const char* value, const char* help) {
    return command.add_option(names, target, help)->option_text(value);
  };
  generate::TableDescriptor& table = flags->table;
  add("--tb,--tablespace", flags->descriptor.name, "NAME", "The tablespace's name")->required();
  add("-t,--table", table.name, "NAME", "The table's name")->required();
  add("-s,--schema", table.schema, "NAME:TYPE,...", "The columns; needed for text");
  add("-p,--partitions", flags->descriptor.partitions, "N", "How many partitions")->required();
  CLI::Option* columns =
      add("--pby,--partitionby", table.key_columns, "COLUMN,...", "The key of the partitions");
  CLI::Option* expression = add("--partitionExpression", table.key_expression, "SQL",
                                "The key, as an expression in SQLite's dialect");
  CLI::Option* script = add("--partitionByJavaScript", table.key_script, "CODE",
                            "The key, as a function partition(record)");
  add("--idx,--index", table.indexes, "COLUMN,...", "An index; may be repeated");
  add("--insertionOrderBy", table.insertion_order, "COLUMN:asc|desc,...", "The order of the rows");
  command.add_option("-e,--engine")->group("");
  AddInputFlags(command, flags->input);
  command.callback([flags, &arguments, columns, expression, script] {
    if (columns->count() + expression->count() + script->count() == 0) {
      throw CLI::RequiredError("--partitionby");
    }
    flags->table.inputs = {flags->input};
    flags->descriptor.tables = {flags->table};
    RunGenerate({&flags->descriptor, 1}, *flags, arguments);
  });
}

}  // namespace

void AddGenerateCommands(CLI::App& tablespace, Arguments& arguments) {
  AddGenerate(tablespace, arguments);
  AddSimpleGenerate(tablespace, arguments);
  AddGenerateStep(tablespace, arguments);
}

}  // namespace colonnade
