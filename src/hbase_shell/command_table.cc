#include "hbase_shell/command_table.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>

#include "base/error.h"
#include "hbase_shell/arguments.h"
#include "hbase_shell/call.h"

namespace colonnade::hbase {
namespace {

struct CommandEntry {
  std::string_view name;
  void (*run)(const Call&);
  size_t min_arguments;
  size_t max_arguments;
  std::string_view usage;
};

void Help(const Call& call);

constexpr size_t kAny = std::numeric_limits<size_t>::max();

constexpr auto kCommands = std::to_array<CommandEntry>({
    {"create", Create, 1, kAny, "'t', 'f', {NAME => 'g', VERSIONS => 3, TTL => 86400}, ..."},
    {"describe", Describe, 1, 1, "'t'"},
    {"exists", Exists, 1, 1, "'t'"},
    {"list", List, 0, 1, "['regex']"},
    {"put", Put, 4, 6, "'t', 'row', 'f:q', 'value'[, timestamp][, {TTL => milliseconds}]"},
    {"get", Get, 2, kAny,
     "'t', 'row'[, 'f:q', ... | {COLUMN => 'f:q', VERSIONS => 3, TIMERANGE => [min, max]}]"},
    {"scan", Scan, 1, 2,
     "'t'[, {COLUMNS => ['f:q'], STARTROW => 'a', STOPROW => 'b', LIMIT => 10, ...}]"},
    {"count", Count, 1, 2, "'t'[, {INTERVAL => 1000, ...}]"},
    {"delete", Delete, 3, 4, "'t', 'row', 'f:q'[, timestamp]"},
    {"deleteall", DeleteAll, 2, 4, "'t', 'row' | {ROWPREFIXFILTER => 'p'}[, 'f:q'[, timestamp]]"},
    {"incr", Increment, 3, 4, "'t', 'row', 'f:q'[, amount]"},
    {"get_counter", GetCounter, 3, 3, "'t', 'row', 'f:q'"},
    {"append", Append, 4, 4, "'t', 'row', 'f:q', 'value'"},
    {"help", Help, 0, 1, "['command']"},
});

constexpr std::string_view kUnsupportedCommands =
    "alter clone_snapshot compact create_namespace delete_snapshot disable drop drop_namespace "
    "enable flush get_table is_disabled is_enabled list_namespace list_namespace_tables "
    "list_snapshots major_compact restore_snapshot snapshot status truncate version whoami";

const CommandEntry& FindCommand(std::string_view name) {
  const auto* found =
      std::ranges::find(kCommands, name == "desc" ? "describe" : name, &CommandEntry::name);
  if (found != kCommands.end()) return *found;
  if (IsAmong(name, kUnsupportedCommands)) {
    Fail(ErrorCode::kUnsupported, "The command {} is not supported yet", name);
  }
  Fail(ErrorCode::kInvalid, "Unknown command {}. For a list, type help", name);
}

void Help(const Call& call) {
  const std::span<const CommandEntry> entries =
      call.arguments.empty() ? std::span<const CommandEntry>(kCommands)
                             : std::span(&FindCommand(call.arguments.front().text), 1);
  for (const CommandEntry& entry : entries) {
    call.out.Line(fmt::format("{} {}", entry.name, entry.usage));
  }
}

}  // namespace

void RunCommand(const Command& command, Warehouse& warehouse, const Console& console,
                const CancelToken& cancel) {
  const auto start = std::chrono::steady_clock::now();
  const CommandEntry& entry = FindCommand(command.name);
  const size_t count = command.arguments.size();
  if (count < entry.min_arguments || count > entry.max_arguments) {
    Fail(ErrorCode::kInvalid, "Wrong number of arguments ({}). Usage: {} {}", count, entry.name,
         entry.usage);
  }
  Output out(console);
  entry.run({command.arguments, warehouse, out, cancel});
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  out.Line(fmt::format("Took {:.4f} seconds", time.count()));
  out.Flush();
}

}  // namespace colonnade::hbase
