#include "tablespace/rest/status_routes.h"

#include <absl/strings/escaping.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "base/random_bytes.h"
#include "tablespace/rest/change_requests.h"
#include "tablespace/rest/peer_query.h"
#include "tablespace/rest/replies.h"
#include "tablespace/rest/shapes.h"
#include "tablespace/versions/placement.h"

namespace colonnade::tablespace {

StatusRoutes::StatusRoutes(const Tablespaces& tablespaces, Replicas* replicas,
                           const QueryRoutes& queries, const Deployments& deployments)
    : tablespaces_(tablespaces),
      replicas_(replicas),
      queries_(queries),
      deployments_(deployments),
      started_millis_(SystemNanos() / 1'000'000),
      run_id_(absl::BytesToHexString(RandomBytes(16))) {}

// A node is both of Splout's kinds. One that is alone goes by the name that the client called it.
std::string StatusRoutes::NodeOf(const HttpCall& call) const {
  return std::string(replicas_ ? NodeName(replicas_->address()) : call.http.Header("Host"));
}

std::vector<std::string> StatusRoutes::Nodes(const HttpCall& call) const {
  return replicas_ ? tablespaces_.peers()->Addresses() : std::vector{NodeOf(call)};
}

std::string StatusRoutes::NodeStatus(const HttpCall& call, const std::string& node) {
  if (!replicas_ || node == replicas_->address()) return OwnStatus(call);
  std::string request(1, static_cast<char>(PeerCall::kStatus));
  AppendAccess(request, call.access);
  try {
    return replicas_->calls().Call(node, request);
  } catch (const Error&) {
    return NodeJson({.fault = {.message = "Unreachable"}}, NodeName(node));
  }
}

std::string StatusRoutes::OwnStatus(const HttpCall& call) {
  NodeState state{started_millis_, queries_.totals(), queries_.last_fault()};
  if (!call.access.Allows(Right::kRead, state.fault.tablespace)) state.fault = {};
  state.ongoing_deploys = std::ranges::count(deployments_.List(call.access),
                                             DeployStatus::State::kOngoing, &DeployStatus::state);
  for (const VersionPtr& served : tablespaces_.Served(call.access)) {
    std::ranges::move(tablespaces_.VersionsOf(served->record.tablespace, call.access),
                      std::back_inserter(state.versions));
  }
  state.free_bytes = std::filesystem::space(tablespaces_.folder().parent_path()).available;
  return NodeJson(state, NodeOf(call));
}

std::string StatusRoutes::Overview(const HttpCall& call) {
  const std::vector<std::string> nodes = Nodes(call);
  std::vector<std::string> statuses;
  for (const std::string& node : nodes) {
    statuses.push_back(JsonString(NodeName(node)) + ":" + NodeStatus(call, node));
  }
  std::vector<std::string> members;
  for (const VersionPtr& served : tablespaces_.Served(call.access)) {
    members.push_back(JsonString(served->record.tablespace) + ":" +
                      TablespaceJson(served->record, nodes));
  }
  // Splout counts its QNodes and its DNodes.
  return fmt::format(R"({{"dNodes":{{{}}},"tablespaceMap":{{{}}},"clusterSize":{}}})",
                     fmt::join(statuses, ","), fmt::join(members, ","), 2 * nodes.size());
}

std::string StatusRoutes::ListNodes(const HttpCall& call) {
  std::vector<std::string> names;
  for (const std::string& node : Nodes(call)) names.emplace_back(NodeName(node));
  return JsonTexts(names);
}

std::string StatusRoutes::DescribeNode(const HttpCall& call) {
  for (const std::string& node : Nodes(call)) {
    if (NodeName(node) == call.path.front()) return NodeStatus(call, node);
  }
  Fail(ErrorCode::kNotFound, "There is no node '{}'. /api/dnodelist lists them", call.path.front());
}

std::string StatusRoutes::ListTablespaces(const HttpCall& call) {
  std::vector<std::string> names;
  for (const VersionPtr& served : tablespaces_.Served(call.access)) {
    names.push_back(served->record.tablespace);
  }
  return JsonTexts(names);
}

std::string StatusRoutes::DescribeServed(const HttpCall& call) {
  const OpenVersionPtr served = tablespaces_.Find(call.path.front(), call.access);
  return served ? TablespaceJson(served->record(), Nodes(call)) : "null";
}

std::string StatusRoutes::ListVersions(const HttpCall& call) {
  const std::vector<std::string> nodes = Nodes(call);
  std::vector<std::string> members;
  for (const VersionPtr& version : tablespaces_.VersionsOf(call.path.front(), call.access)) {
    members.push_back(
        fmt::format(R"("{}":{})", version->record.number, TablespaceJson(version->record, nodes)));
  }
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

std::string StatusRoutes::DescribeContents(const HttpCall& call) {
  const std::optional<std::string> wanted = ReadParameter(call.http, "version");
  if (!wanted) {
    const OpenVersionPtr served = tablespaces_.Find(call.path.front(), call.access);
    return served ? ContentsJson(*served) : "null";
  }
  const VersionNumber number = ParseVersionNumber(*wanted);
  for (const VersionPtr& version : tablespaces_.VersionsOf(call.path.front(), call.access)) {
    if (version->record.number == number) return ContentsJson(OpenVersion(version));
  }
  return "null";
}

std::string StatusRoutes::ListDeployments(const HttpCall& call) {
  return DeploymentsJson(deployments_.List(call.access), NodeOf(call));
}

// A client that gets the same answer through that folder's socket is the server's owner.
std::string StatusRoutes::Home(const HttpCall& call) {
  call.access.Require(Right::kAdmin, kAllDatabases);
  return fmt::format(R"({{"folder":{},"run":"{}"}})",
                     JsonString(tablespaces_.folder().parent_path().native()), run_id_);
}

}  // namespace colonnade::tablespace
