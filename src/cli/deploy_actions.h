#pragma once

#include <string>
#include <vector>

#include "colonnade/database.h"

namespace colonnade {

// The database whose tablespaces a command works on.
struct DeployTarget {
  std::string server_url;  // If it is empty, `location` counts.
  std::string location;    // A folder, which a server may have open, or a URL.
  DatabaseOptions options;
};

struct DeployOptions {
  std::string root;
  std::string name;
  std::vector<std::string> subfolders;
  std::vector<std::string> init_statements;
  std::string config_file;
  size_t replication = 0;  // 0 unless it is given.
  bool no_wait = false;
};

void RunDeploy(const DeployTarget& target, const DeployOptions& options);
// Each of `switches` is `NAME` or `NAME=VERSION`.
void RunRollback(const DeployTarget& target, const std::vector<std::string>& switches);
void RunDrop(const DeployTarget& target, const std::string& name);
void RunListVersions(const DeployTarget& target);

}  // namespace colonnade
