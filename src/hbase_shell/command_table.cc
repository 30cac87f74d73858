#include "hbase_shell/command_table.h"

#include <algorithm>
#include <array>
#include <limits>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/error.h"
#include "filters/filter_calls.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/schema_options.h"
#include "sql/parse/names.h"

namespace colonnade::hbase {
namespace {

struct CommandEntry {
  std::string_view name;
  void (*run)(const Call&);
  Right right;
  size_t min_arguments;
  size_t max_arguments;
  std::string_view usage;
  std::string_view summary;
};

void Help(const Call& call);

void Version(const Call& call) {
  call.out.Line(fmt::format("Colonnade {}", call.settings.version));
}

using enum Right;

constexpr size_t kAny = std::numeric_limits<size_t>::max();
constexpr std::string_view kAlterUsage = "'t', {NAME => 'f', VERSIONS => 3}, 'delete' => 'g', ...";

constexpr auto kCommands = std::to_array<CommandEntry>({
    {"put", Put, kWrite, 4, 6, "'t', 'row', 'f:q', 'value'[, timestamp][, {TTL => milliseconds}]",
     "Write a cell"},
    {"get", Get, kRead, 2, kAny,
     "'t', 'row'[, 'f:q', ... | {COLUMN => 'f:q', VERSIONS => 3, TIMERANGE => [min, max]}]",
     "Read a row"},
    {"scan", Scan, kRead, 1, 2,
     "'t'[, {COLUMNS => ['f:q'], STARTROW => 'a', STOPROW => 'b', LIMIT => 10, FILTER => \"...\"}]",
     "Read rows in order. For FILTER, see help 'filters'"},
    {"count", Count, kRead, 1, 2, "'t'[, {INTERVAL => 1000, ...}]", "Count the rows of a scan"},
    {"delete", Delete, kWrite, 3, 4, "'t', 'row', 'f:q'[, timestamp]",
     "Delete one version: the newest, or the one given"},
    {"deleteall", DeleteAll, kWrite, 2, 4,
     "'t', 'row' | {ROWPREFIXFILTER => 'p'}[, 'f:q'[, timestamp]]",
     "Delete every version of a row, family or column, up to a time"},
    {"incr", Increment, kWrite, 3, 4, "'t', 'row', 'f:q'[, amount]", "Add to a counter"},
    {"get_counter", GetCounter, kRead, 3, 3, "'t', 'row', 'f:q'", "Read a counter"},
    {"append", Append, kWrite, 4, 4, "'t', 'row', 'f:q', 'value'", "Add to the end of a value"},

    {"create", Create, kAdmin, 1, kAny, "'t', 'f', {NAME => 'g', VERSIONS => 3, TTL => 86400}, ...",
     "Make a table with these column families"},
    {"alter", Alter, kAdmin, 2, kAny, kAlterUsage, "Add, change or delete column families"},
    {"alter_async", Alter, kAdmin, 2, kAny, kAlterUsage, "The same as alter"},
    {"describe", Describe, kRead, 1, 1, "'t'", "Show a table's column families"},
    {"desc", Describe, kRead, 1, 1, "'t'", "The same as describe"},
    {"list", List, kRead, 0, 1, "['regex']", "List tables"},
    {"exists", Exists, kRead, 1, 1, "'t'", "Say whether a table exists"},
    {"get_table", GetTable, kRead, 1, 1, "'t'", "Name a table, as in t = get_table 't'; t.scan"},
    {"disable", Disable, kAdmin, 1, 1, "'t'", "Make a table refuse reads and writes"},
    {"enable", Enable, kAdmin, 1, 1, "'t'", "Undo disable"},
    {"is_disabled", IsDisabled, kRead, 1, 1, "'t'", "Say whether a table is disabled"},
    {"is_enabled", IsEnabled, kRead, 1, 1, "'t'", "Say whether a table is enabled"},
    {"drop", Drop, kAdmin, 1, 1, "'t'", "Remove a disabled table"},
    {"truncate", Truncate, kAdmin, 1, 1, "'t'", "Empty a table, and keep its schema"},
    {"truncate_preserve", Truncate, kAdmin, 1, 1, "'t'", "The same as truncate"},
    {"major_compact", Compact, kAdmin, 1, 2, "'t'",
     "Free the space of deleted and expired cells now"},
    {"compact", Compact, kAdmin, 1, 2, "'t'", "The same as major_compact"},
    {"flush", Flush, kAdmin, 1, 2, "'t'", "Nothing: every write is on disk already"},

    {"create_namespace", CreateNamespace, kAdmin, 1, 2, "'n'",
     "Make a namespace, for tables named n:t"},
    {"drop_namespace", DropNamespace, kAdmin, 1, 1, "'n'", "Remove an empty namespace"},
    {"describe_namespace", DescribeNamespace, kRead, 1, 1, "'n'", "Show a namespace"},
    {"list_namespace", ListNamespaces, kRead, 0, 1, "['regex']", "List namespaces"},
    {"list_namespace_tables", ListNamespaceTables, kRead, 1, 1, "'n'", "List a namespace's tables"},

    {"snapshot", CreateSnapshot, kAdmin, 2, 3, "'t', 's'", "Keep a copy of a table as it is now"},
    {"list_snapshots", ListSnapshots, kRead, 0, 1, "['regex']", "List snapshots"},
    {"clone_snapshot", CloneSnapshot, kRead, 2, 2, "'s', 'new'", "Make a table from a snapshot"},
    {"restore_snapshot", RestoreSnapshot, kAdmin, 1, 1, "'s'",
     "Take a disabled or dropped table back to a snapshot"},
    {"delete_snapshot", DeleteSnapshot, kAdmin, 1, 1, "'s'", "Remove a snapshot"},

    {"status", Status, kRead, 0, 1, "", "Count the namespaces, tables and snapshots"},
    {"version", Version, kRead, 0, 0, "", "Show Colonnade's version"},
    {"help", Help, kRead, 0, 1, "['command']", "List the commands, or show how to write one"},
});

const CommandEntry& FindCommand(std::string_view name) {
  const auto* found = std::ranges::find(kCommands, name, &CommandEntry::name);
  if (found == kCommands.end()) {
    std::vector<std::string> known;
    known.reserve(kCommands.size());
    for (const CommandEntry& command : kCommands) known.emplace_back(command.name);
    Fail(ErrorCode::kUnsupported, "Colonnade has no command {}{}", Printable(name),
         DidYouMean(name, known));
  }
  return *found;
}

void Help(const Call& call) {
  if (call.arguments.empty()) {
    for (const CommandEntry& entry : kCommands) {
      call.out.Line(fmt::format("{:<22} {}", entry.name, entry.summary));
    }
  } else if (call.arguments.front().text == "filters") {
    call.out.Line(absl::StrJoin(FilterUsages(), "\n"));
    call.out.Line(
        "\nCombine them with SKIP, WHILE, AND, OR and parentheses. Operators: < <= = != >= >\n"
        "Comparators: 'binary:x', 'binaryprefix:x', 'substring:x', 'regexstring:x', "
        "'regexstringnocase:x'");
  } else {
    const CommandEntry& entry = FindCommand(call.arguments.front().text);
    call.out.Line(fmt::format("{} {}\n{}", entry.name, entry.usage, entry.summary));
  }
}

}  // namespace

void RunCommand(std::string_view name, Call call) {
  const CommandEntry& entry = FindCommand(name);
  call.right = entry.right;
  const size_t count = call.arguments.size();
  if (count < entry.min_arguments || count > entry.max_arguments) {
    Fail(ErrorCode::kInvalid, "Wrong number of arguments ({}). Usage: {} {}", count, entry.name,
         entry.usage);
  }
  entry.run(call);
}

std::vector<std::string> CommandNames() {
  std::vector<std::string> names;
  names.reserve(kCommands.size());
  for (const CommandEntry& entry : kCommands) names.emplace_back(entry.name);
  return names;
}

std::vector<std::string> OptionNames() {
  return absl::StrSplit(
      fmt::format("INTERVAL METHOD {} {} {}", kGetOptions, kScanOptions, kSchemaOptions), ' ');
}

}  // namespace colonnade::hbase
