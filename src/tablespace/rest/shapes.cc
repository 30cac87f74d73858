#include "tablespace/rest/shapes.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>

#include <array>

#include "service/log.h"
#include "tablespace/rest/replies.h"
#include "tablespace/versions/placement.h"

namespace colonnade::tablespace {
namespace {

constexpr size_t kShownDeploys = 10;

std::string JsonList(std::span<const std::string> items) {
  return fmt::format("[{}]", fmt::join(items, ","));
}

// The fields that a deploy's reply shares with its place in the list.
std::string DeployFields(const DeployStatus& status, std::string_view node) {
  return fmt::format(R"("version":{},"dataURIs":{},"tablespacesDeployed":{},"qNode":{})",
                     status.version, JsonTexts(status.uris), JsonTexts(status.tablespaces),
                     JsonString(node));
}

std::string TableJson(const TablespaceReader& reader, size_t place) {
  // In the order of Affinity.
  constexpr std::array kTypeNames = {"BLOB", "TEXT", "NUMERIC", "INTEGER", "REAL"};
  const TableSchema& table = reader.schema().tables[place];
  uint64_t rows = 0;
  for (const auto& [shard, partition] : reader.partitions()) {
    rows += partition->rows(place);
    if (table.replicated) break;
  }
  std::vector<std::string> columns;
  for (const ColumnSchema& column : table.columns) {
    columns.push_back(fmt::format(R"({{"name":{},"type":"{}"}})", JsonString(column.name),
                                  kTypeNames.at(static_cast<size_t>(column.affinity))));
  }
  return fmt::format(R"({{"name":{},"replicated":{},"rows":{},"columns":{}}})",
                     JsonString(table.name), table.replicated, rows, JsonList(columns));
}

std::string PartitionJson(const PartitionEntry& entry, const Partition& partition) {
  uint64_t rows = 0;
  for (size_t table = 0; table < partition.schema().tables.size(); ++table) {
    rows += partition.rows(table);
  }
  return fmt::format(R"({{"shard":{},"min":{},"max":{},"bytes":{},"rows":{}}})", entry.shard,
                     JsonOrNull(entry.min), JsonOrNull(entry.max), partition.file_bytes(), rows);
}

}  // namespace

std::string DateText(int64_t millis) {
  return fmt::format("{:%F %T}", std::chrono::sys_seconds(std::chrono::seconds(millis / 1000)));
}

std::string_view NodeName(std::string_view address) {
  return address.substr(address.rfind('/') + 1);
}

std::string TablespaceJson(const VersionRecord& version, std::span<const std::string> nodes) {
  std::vector<std::string> replicas;
  for (const PartitionEntry& entry : version.description.map.entries) {
    std::vector<std::string> holders = HoldersOf(version, entry.shard, nodes);
    for (std::string& holder : holders) holder = std::string(NodeName(holder));
    replicas.push_back(fmt::format(R"({{"shard":{},"nodes":{},"expectedReplicationFactor":{}}})",
                                   entry.shard, JsonTexts(holders), version.replication));
  }
  return fmt::format(R"({{"partitionMap":{},"replicationMap":{{"replicationEntries":{}}},)"
                     R"("version":{},"creationDate":{}}})",
                     version.description.map.ToJson(), JsonList(replicas), version.number,
                     version.created_millis);
}

std::string NodeJson(const NodeState& state, std::string_view node) {
  std::vector<std::string> files;
  uint64_t occupied = 0;
  for (const VersionPtr& version : state.versions) {
    for (const auto& [shard, bytes] : version->record.file_bytes) {
      if (!std::filesystem::exists(PartitionFile(version->folder->path(), shard))) continue;
      const std::filesystem::path file = PartitionFile(version->folder->path().filename(), shard);
      files.push_back(fmt::format("{} ({} bytes)", file.string(), bytes));
      occupied += bytes;
    }
  }
  const QueryTotals& totals = state.totals;
  const std::string average_millis =
      totals.queries == 0 ? R"("NaN")"
                          : fmt::format("{:.6f}", static_cast<double>(totals.nanos) / 1e6 /
                                                      static_cast<double>(totals.queries));
  return fmt::format(
      R"({{"systemStatus":{},"lastExceptionTime":{},"upSince":{},"deploysInProgress":{},)"
      R"("deployInProgress":{},"nQueries":{},"failedQueries":{},"slowQueries":{},"average":{},)"
      R"("occupiedSpaceInDisk":{},"freeSpaceInDisk":{},"files":{},"httpExchangerAddress":{},)"
      R"("tcpAddress":null,"balanceActionsStateMap":{{}}}})",
      JsonString(state.fault.message.empty() ? "UP" : state.fault.message), state.fault.at_millis,
      state.started_millis, state.ongoing_deploys, state.ongoing_deploys > 0, totals.queries,
      totals.failed, totals.slow, average_millis, occupied, state.free_bytes / 1024,
      JsonTexts(files), JsonString(node));
}

std::string DeployInfoJson(const DeployStatus& status, std::string_view node) {
  const bool failed = status.state == DeployStatus::State::kFailed;
  return fmt::format(R"({{"error":{},"startedAt":"{}",{}}})",
                     failed ? JsonString(status.messages.back()) : "null",
                     DateText(status.started_millis), DeployFields(status, node));
}

std::string DeployRefusalJson(std::string_view reason) {
  return fmt::format(R"({{"error":{},"startedAt":null,"version":null,"dataURIs":null,)"
                     R"("tablespacesDeployed":null,"qNode":null}})",
                     JsonString(reason));
}

std::string DeploymentsJson(std::span<const DeployStatus> newest_first, std::string_view node) {
  std::array<std::vector<std::string>, 3> by_state;
  for (const DeployStatus& status : newest_first) {
    std::vector<std::string>& shown = by_state.at(static_cast<size_t>(status.state));
    if (shown.size() == kShownDeploys) continue;
    shown.push_back(fmt::format(R"({{"date":"{}",{},"logMessages":{}}})",
                                DateText(status.started_millis), DeployFields(status, node),
                                JsonTexts(status.messages)));
  }
  return fmt::format(
      R"({{"ongoingDeployments":{},"finishedDeployments":{},"failedDeployments":{}}})",
      JsonList(by_state[0]), JsonList(by_state[1]), JsonList(by_state[2]));
}

std::string ContentsJson(const OpenVersion& version) {
  const VersionRecord& record = version.record();
  const TablespaceReader& reader = version.reader();
  std::vector<std::string> tables;
  for (size_t i = 0; i < reader.schema().tables.size(); ++i) tables.push_back(TableJson(reader, i));
  std::vector<std::string> partitions;
  for (const PartitionEntry& entry : record.description.map.entries) {
    partitions.push_back(PartitionJson(entry, *reader.partitions().at(entry.shard)));
  }
  uint64_t bytes = 0;
  for (const auto& [shard, file_bytes] : record.file_bytes) bytes += file_bytes;
  return fmt::format(R"({{"version":{},"creationDate":{},"dataURI":{},"bytes":{},)"
                     R"("initStatements":{},"tables":{},"partitions":{}}})",
                     record.number, record.created_millis, JsonString(record.source), bytes,
                     JsonTexts(record.description.init_statements), JsonList(tables),
                     JsonList(partitions));
}

}  // namespace colonnade::tablespace
