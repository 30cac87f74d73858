#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/access.h"
#include "base/cancel.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade::tablespace {

struct DeployRequest {
  std::string tablespace;
  // A generated tablespace's folder or, as Splout names it, the `store` within.
  std::filesystem::path source;
  // Replaces the folder's own, whose shards it must have.
  std::optional<PartitionMap> map;
  // They follow the folder's own.
  std::vector<std::string> init_statements;
  size_t replication = 1;
};

// One new version of some tablespaces. Until Commit nothing is served differently, and destroying
// it leaves no file behind. For one thread at a time.
class Deployment {
 public:
  using Report = std::function<void(std::string message)>;

  // Reads no file. Throws kInvalid for a bad name, and kDenied for a missing right or a source that
  // `access` may not use.
  Deployment(Tablespaces& tablespaces, std::vector<DeployRequest> requests, Access access);

  VersionNumber number() const { return number_; }

  // Copies the partitions into the database, and checks every byte of the copies. In a cluster they
  // then go to its storage, and from there to the nodes that will serve them.
  void Stage(const CancelToken& cancel, const Report& report);
  // Switches all the tablespaces together.
  void Commit() { tablespaces_.Publish(staged_); }

 private:
  OpenVersionPtr StageOne(const DeployRequest& request, const CancelToken& cancel,
                          const Report& report) const;
  void Distribute(const Version& version, const CancelToken& cancel, const Report& report) const;

  Tablespaces& tablespaces_;
  std::shared_ptr<const void> pin_;  // In a cluster.
  std::vector<DeployRequest> requests_;
  const Access access_;
  VersionNumber number_ = 0;
  std::vector<OpenVersionPtr> staged_;
};

}  // namespace colonnade::tablespace
