#include "tablespace/rest/query_routes.h"

#include <absl/cleanup/cleanup.h>

#include "base/clock.h"
#include "base/error.h"
#include "tablespace/query/json_rows.h"
#include "tablespace/rest/peer_query.h"
#include "tablespace/rest/query_call.h"

namespace colonnade::tablespace {

// It counts a query before the reply is sent, so that the client's next request sees the count.
class QueryRoutes::Target final : public QueryTarget {
 public:
  Target(QueryRoutes& routes, const HttpCall& call, OpenVersionPtr version = nullptr)
      : routes_(routes), call_(call), served_(std::move(version)) {}

  const PartitionMap& map() override { return served().record().description.map; }

  void Run(const Query& query, RowSink& sink) override {
    const auto start = std::chrono::steady_clock::now();
    const absl::Cleanup count = [&] { Count(query, std::chrono::steady_clock::now() - start); };
    const QueryWatch::Watched watched(routes_.watch_, call_.access, query.sql,
                                      call_.http.connection(), cancel_, start);
    Query cancellable = query;
    cancellable.cancel = &cancel_;
    try {
      cancel_.ThrowIfCancelled();
      if (routes_.replicas_ != nullptr && query.shard) {
        served().ReaderOf(*query.shard)->Run(cancellable, sink);
      } else {
        served().reader().Run(cancellable, sink);
      }
    } catch (const Error& error) {
      ++routes_.failed_;
      if (error.code() == ErrorCode::kDamaged || error.code() == ErrorCode::kIo) NoteFault(error);
      throw;
    }
  }

  // If no replica answers, this node fetches the partition and answers itself.
  std::optional<JsonAnswer> PassOn(const Query& query) override {
    Replicas* const replicas = routes_.replicas_;
    if (replicas == nullptr || !query.shard) return std::nullopt;
    const VersionRecord& version = served().record();
    for (const std::string& node : replicas->RouteTo(version, *query.shard)) {
      std::string reply;
      try {
        reply = replicas->calls().Call(node, EncodePeerQuery(call_.access, version, query));
      } catch (const Error&) {
        continue;
      }
      if (std::optional<JsonAnswer> answer = ReadPeerAnswer(reply)) return answer;
    }
    return std::nullopt;
  }

 private:
  const std::string& name() const { return call_.path.front(); }

  const OpenVersion& served() {
    if (!served_) served_ = routes_.tablespaces_.Require(name(), call_.access);
    return *served_;
  }

  void Count(const Query& query, std::chrono::nanoseconds took) const {
    constexpr size_t kMaxLoggedBytes = 1000;
    routes_.queries_.fetch_add(1, std::memory_order_relaxed);
    routes_.nanos_.fetch_add(took.count(), std::memory_order_relaxed);
    if (took < std::chrono::milliseconds(routes_.options_.slow_millis)) return;
    ++routes_.slow_;
    routes_.service_.log().Write(
        Log::Level::kInfo, "slow_query",
        {{"tablespace", name()},
         {"user", call_.access.user},
         {"seconds", fmt::format("{:.3f}", std::chrono::duration<double>(took).count())},
         {"text", query.sql.substr(0, kMaxLoggedBytes)}});
  }

  void NoteFault(const Error& error) const {
    const std::scoped_lock lock(routes_.fault_mutex_);
    // Every query may now fail alike, and must not fill the log.
    if (routes_.last_fault_.message != error.what()) {
      routes_.service_.log().Write(Log::Level::kError, "tablespace_unreadable",
                                   {{"tablespace", name()}, {"error", error.what()}});
    }
    routes_.last_fault_ = {name(), error.what(), SystemNanos() / 1'000'000};
  }

  QueryRoutes& routes_;
  const HttpCall& call_;
  OpenVersionPtr served_;
  CancelToken cancel_;
};

void QueryRoutes::AnswerOne(const HttpCall& call) {
  Target target(*this, call);
  call.failed = !AnswerQuery(call.http, options_, target);
}

void QueryRoutes::AnswerMany(const HttpCall& call) {
  Target target(*this, call);
  call.failed = !AnswerMultiQuery(call.http, options_, target);
}

std::string QueryRoutes::AnswerPeer(net::HttpExchange& http, ByteReader request) try {
  const PeerQuery asked(request);
  const HttpCall call{http, asked.access, {&asked.tablespace, 1}};
  Target target(*this, call, tablespaces_.Require(asked.tablespace, asked.version, asked.access));
  JsonAnswer answer;
  JsonRows rows(answer.rows);
  target.Run({asked.sql, asked.parameters, asked.shard, LimitsOf(options_)}, rows);
  rows.Finish();
  answer.labels = rows.Labels();
  return EncodePeerAnswer(answer);
} catch (const Error& error) {
  return EncodePeerFailure(error);
}

NodeFault QueryRoutes::last_fault() const {
  const std::scoped_lock lock(fault_mutex_);
  return last_fault_;
}

}  // namespace colonnade::tablespace
