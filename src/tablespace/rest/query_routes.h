#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

#include "base/coding.h"
#include "service/router.h"
#include "tablespace/rest/options.h"
#include "tablespace/rest/query_watch.h"
#include "tablespace/rest/replicas.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade::tablespace {

struct QueryTotals {
  uint64_t queries = 0;
  uint64_t failed = 0;
  uint64_t slow = 0;
  uint64_t nanos = 0;
};

// A query's failure that was not its own doing, such as a damaged partition.
struct NodeFault {
  std::string tablespace;
  std::string message;
  int64_t at_millis = -1;
};

// Answers queries on their connections' own threads. Thread-safe.
class QueryRoutes {
 public:
  // The arguments must outlive this. `replicas` is nullptr outside a cluster.
  QueryRoutes(Service& service, Tablespaces& tablespaces, Replicas* replicas,
              const RestOptions& options)
      : service_(service),
        tablespaces_(tablespaces),
        replicas_(replicas),
        options_(options),
        watch_(service.activity()) {}

  void AnswerOne(const HttpCall& call);
  void AnswerMany(const HttpCall& call);
  // Returns the reply to a PeerQuery.
  std::string AnswerPeer(net::HttpExchange& http, ByteReader request);

  QueryTotals totals() const { return {queries_, failed_, slow_, nanos_}; }
  NodeFault last_fault() const;

 private:
  class Target;

  Service& service_;
  Tablespaces& tablespaces_;
  Replicas* const replicas_;
  const RestOptions& options_;
  std::atomic<uint64_t> queries_ = 0;
  std::atomic<uint64_t> failed_ = 0;
  std::atomic<uint64_t> slow_ = 0;
  std::atomic<uint64_t> nanos_ = 0;
  mutable std::mutex fault_mutex_;
  NodeFault last_fault_;  // Guarded by fault_mutex_.
  QueryWatch watch_;
};

}  // namespace colonnade::tablespace
