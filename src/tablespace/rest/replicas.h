#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "net/signed_calls.h"
#include "service/log.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade::tablespace {

// This node's part in serving a cluster's tablespaces. In the background it learns which nodes are
// live, fetches the partitions that fall to it, and lets go of the others. Thread-safe.
class Replicas {
 public:
  // The arguments must outlive this.
  Replicas(Peers& peers, Tablespaces& tablespaces, const Log& log);
  ~Replicas();

  // Lists this node, once it answers at that address.
  void Join(const std::string& address);
  // Empty until then.
  std::string address() const;
  // As they were a moment ago.
  std::shared_ptr<const std::vector<std::string>> nodes() const;

  // The nodes to ask about a partition, in turn, or none if it is this node's own.
  std::vector<std::string> RouteTo(const VersionRecord& version, int shard);
  net::SignedCalls& calls() { return calls_; }
  const std::string& secret() const { return peers_.secret(); }

 private:
  void ListNodes();
  std::shared_ptr<const std::vector<std::string>> NodesSince(const VersionRecord& version);
  void FetchOwnPartitions();

  Peers& peers_;
  Tablespaces& tablespaces_;
  const Log& log_;
  net::SignedCalls calls_;
  std::atomic<size_t> turns_ = 0;
  std::mutex listing_mutex_;  // So that an older list never replaces a newer one.
  mutable std::mutex mutex_;  // Guards the three that follow.
  VersionNumber listed_since_ = 0;
  std::string address_;
  std::shared_ptr<const std::vector<std::string>> nodes_;
  // A long fetch must not hide a node's death.
  std::jthread lister_;
  std::jthread fetcher_;
};

}  // namespace colonnade::tablespace
