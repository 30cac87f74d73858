#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tablespace/client/server_link.h"
#include "tablespace/versions/deployment.h"

namespace colonnade::tablespace {

struct ListedVersion {
  std::string tablespace;
  VersionNumber number = 0;
  int64_t created_millis = 0;
  bool served = false;
};

// What the commands do to a database's tablespaces, in this process or through a server.
class Operator {
 public:
  virtual ~Operator() = default;

  // Unless it `waits`, a server's deploy may still be ongoing, and may yet fail.
  virtual VersionNumber Deploy(std::vector<DeployRequest> requests, bool waits) = 0;
  virtual void Rollback(const std::vector<Switch>& switches) = 0;
  virtual void Drop(const std::string& tablespace) = 0;
  // By name, and then oldest first.
  virtual std::vector<ListedVersion> List() = 0;
};

// The arguments must outlive the result.
std::unique_ptr<Operator> OperateHere(Tablespaces& tablespaces, const CancelToken& cancel);
std::unique_ptr<Operator> OperateThrough(ServerLink server);

// Splout's `deploy --config-file`. Throws kNotFound or kInvalid.
std::vector<DeployRequest> ReadDeployConfig(const std::filesystem::path& file);

}  // namespace colonnade::tablespace
