#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "service/router.h"
#include "tablespace/rest/deployments.h"
#include "tablespace/rest/query_routes.h"
#include "tablespace/rest/replicas.h"

namespace colonnade::tablespace {

// The JSON that describes nodes, tablespaces and deploys. Thread-safe.
class StatusRoutes {
 public:
  // The arguments must outlive this. `replicas` is nullptr outside a cluster.
  StatusRoutes(const Tablespaces& tablespaces, Replicas* replicas, const QueryRoutes& queries,
               const Deployments& deployments);

  std::string Overview(const HttpCall& call);
  std::string ListNodes(const HttpCall& call);
  std::string DescribeNode(const HttpCall& call);
  std::string ListTablespaces(const HttpCall& call);
  std::string DescribeServed(const HttpCall& call);
  std::string ListVersions(const HttpCall& call);
  std::string DescribeContents(const HttpCall& call);
  std::string ListDeployments(const HttpCall& call);
  std::string Home(const HttpCall& call);

  // This node's name, and its status.
  std::string NodeOf(const HttpCall& call) const;
  std::string OwnStatus(const HttpCall& call);

 private:
  std::vector<std::string> Nodes(const HttpCall& call) const;
  std::string NodeStatus(const HttpCall& call, const std::string& node);

  const Tablespaces& tablespaces_;
  Replicas* const replicas_;
  const QueryRoutes& queries_;
  const Deployments& deployments_;
  const int64_t started_millis_;
  const std::string run_id_;
};

}  // namespace colonnade::tablespace
