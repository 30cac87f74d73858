#pragma once

// The JSON of Splout's objects. Its Java client refuses fields that it does not know, so what
// Colonnade adds has objects of its own. `node` is this server's address.

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tablespace/rest/deployments.h"
#include "tablespace/rest/query_routes.h"
#include "tablespace/versions/version.h"

namespace colonnade::tablespace {

struct NodeState {
  int64_t started_millis = 0;
  QueryTotals totals;
  NodeFault fault;
  size_t ongoing_deploys = 0;
  std::vector<VersionPtr> versions;
  uint64_t free_bytes = 0;
};

// As Splout writes a node's address: without a scheme.
std::string_view NodeName(std::string_view address);

std::string TablespaceJson(const VersionRecord& version, std::span<const std::string> nodes);
std::string NodeJson(const NodeState& state, std::string_view node);
std::string DeployInfoJson(const DeployStatus& status, std::string_view node);
std::string DeployRefusalJson(std::string_view reason);
std::string DeploymentsJson(std::span<const DeployStatus> newest_first, std::string_view node);

// Not Splout's: a version's tables and partitions.
std::string ContentsJson(const OpenVersion& version);

// As `2027-01-31 23:59:59`, in UTC.
std::string DateText(int64_t millis);

}  // namespace colonnade::tablespace
