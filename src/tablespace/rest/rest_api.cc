#include "tablespace/rest/rest_api.h"

#include <absl/strings/escaping.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/clock.h"
#include "base/error.h"
#include "service/gate.h"
#include "service/http_errors.h"
#include "tablespace/rest/change_requests.h"
#include "tablespace/rest/peer_query.h"
#include "tablespace/rest/replies.h"
#include "tablespace/rest/shapes.h"
#include "tablespace/versions/placement.h"

namespace colonnade::tablespace {
namespace {

constexpr std::string_view kOpenApi =
#include "base/random_bytes.h"
#include "openapi.json.inc"
    ;

constexpr size_t kMaxChangeBodyBytes = size_t{64} << 20;

std::optional<std::string> ReadParameter(const HttpCall& call, const std::string& name) {
  UrlParameters url = call.http.query();
  return TakeParameter(url, name);
}

// A missing right is refused as on every other route.
bool BelongsInReply(const Error& error) {
  return error.code() != ErrorCode::kDenied &&
         dynamic_cast<const MalformedRequest*>(&error) == nullptr;
}

// Splout's Status, with the message that `change` returns or throws.
std::string StatusOf(const std::function<std::string()>& change) try {
  return StatusJson(true, change());
} catch (const Error& error) {
  if (!BelongsInReply(error)) throw;
  return StatusJson(false, error.what());
}

}  // namespace

class RestApi::Endpoints {
 public:
  Endpoints(Service& service, Tablespaces& tablespaces, Router& router, const RestOptions& options)
      : options_(options),
        log_(service.log()),
        tablespaces_(tablespaces),
        replicas_(tablespaces.peers()
                      ? std::make_unique<Replicas>(*tablespaces.peers(), tablespaces, log_)
                      : nullptr),
        queries_(service, tablespaces_, replicas_.get(), options_),
        deployments_(service, tablespaces_, std::chrono::seconds(options.max_deploy_seconds)) {
    tablespaces_.KeepVersions(options.kept_versions);
    AddRoutes(router);
    router.Describe(kOpenApi);
    if (!replicas_) return;
    router.Add("POST", net::kSignedCallPath, {.open_to_anyone = true},
               [this, &gate = service.gate()](const HttpCall& call) {
                 net::AnswerSignedCall(call.http, replicas_->secret(),
                                       [&](std::string_view request) {
                                         gate.AdmitPeer(call.http.connection());
                                         return AnswerPeer(call.http, ByteReader(request));
                                       });
               });
  }

  void Join(const std::string& address) {
    if (replicas_) replicas_->Join(address);
  }

 private:
  // A node is both of Splout's kinds. One that is alone goes by the name that the client called it.
  std::string NodeOf(const HttpCall& call) const {
    return std::string(replicas_ ? NodeName(replicas_->address()) : call.http.Header("Host"));
  }

  std::vector<std::string> Nodes(const HttpCall& call) const {
    return replicas_ ? tablespaces_.peers()->Addresses() : std::vector{NodeOf(call)};
  }

  std::string AnswerPeer(net::HttpExchange& http, ByteReader in) {
    switch (static_cast<PeerCall>(in.Byte())) {
      case PeerCall::kQuery:
        return queries_.AnswerPeer(http, in);
      case PeerCall::kStatus:
        return OwnStatus({http, ReadAccess(in), {}});
      case PeerCall::kFetch:
        try {
          const FetchCall call = FetchCall::Decode(in);
          for (const int shard : call.shards) tablespaces_.Fetch(call.version, shard);
          return "";
        } catch (const Error& error) {
          return error.what();
        }
    }
    Fail(ErrorCode::kUnsupported, "That call is from a newer Colonnade");
  }

  void AddRoutes(Router& router) {
    const auto add = [&](std::string_view method, std::string_view path, Router::Options options,
                         const Router::Handler& handle) {
      router.Add(method, fmt::format("/api/{}", path), options, [handle](const HttpCall& call) {
        try {
          handle(call);
        } catch (const MalformedRequest& error) {
          call.failed = true;
          RespondWithError(call.http, 500, error);
        }
      });
    };
    const auto replying = [this](std::string (Endpoints::*answer)(const HttpCall&)) {
      return [this, answer](const HttpCall& call) { Reply(call.http, (this->*answer)(call)); };
    };
    const Router::Options script{.any_site = options_.jsonp};
    const Router::Options watching{.counted = false};
    const auto query = std::bind_front(&QueryRoutes::AnswerOne, &queries_);
    add("GET", "query/{tablespace}", script, query);
    add("POST", "query/{tablespace}", {}, query);
    add("GET", "multiquery/{tablespace}", script,
        std::bind_front(&QueryRoutes::AnswerMany, &queries_));
    add("GET", "overview", watching, replying(&Endpoints::Overview));
    add("GET", "dnodelist", watching, replying(&Endpoints::ListNodes));
    add("GET", "dnode/{address}", watching, replying(&Endpoints::DescribeNode));
    add("GET", "dnode/{address}/status", watching, replying(&Endpoints::DescribeNode));
    add("GET", "tablespaces", watching, replying(&Endpoints::ListTablespaces));
    add("GET", "tablespace/{name}", watching, replying(&Endpoints::DescribeServed));
    add("GET", "tablespace/{name}/versions", watching, replying(&Endpoints::ListVersions));
    add("GET", "tablespace/{name}/contents", watching, replying(&Endpoints::DescribeContents));
    add("GET", "deployments", watching, replying(&Endpoints::ListDeployments));
    add("GET", "deploy/home", watching, replying(&Endpoints::Home));
    add("POST", "deploy", {}, replying(&Endpoints::Deploy));
    add("GET", "canceldeployment", {}, std::bind_front(&Endpoints::CancelDeployment, this));
    add("POST", "rollback", {}, replying(&Endpoints::Rollback));
    add("GET", "cleanoldversions", {}, replying(&Endpoints::Prune));
    add("DELETE", "tablespace/{name}", {}, replying(&Endpoints::Drop));
  }

  std::string NodeStatus(const HttpCall& call, const std::string& node) {
    if (!replicas_ || node == replicas_->address()) return OwnStatus(call);
    std::string request(1, static_cast<char>(PeerCall::kStatus));
    AppendAccess(request, call.access);
    try {
      return replicas_->calls().Call(node, request);
    } catch (const Error&) {
      return NodeJson({.fault = {.message = "Unreachable"}}, NodeName(node));
    }
  }

  std::string OwnStatus(const HttpCall& call) {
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

  std::string Overview(const HttpCall& call) {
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

  std::string ListNodes(const HttpCall& call) {
    std::vector<std::string> names;
    for (const std::string& node : Nodes(call)) names.emplace_back(NodeName(node));
    return JsonTexts(names);
  }

  std::string DescribeNode(const HttpCall& call) {
    for (const std::string& node : Nodes(call)) {
      if (NodeName(node) == call.path.front()) return NodeStatus(call, node);
    }
    Fail(ErrorCode::kNotFound, "There is no node '{}'. /api/dnodelist lists them",
         call.path.front());
  }

  std::string ListTablespaces(const HttpCall& call) {
    std::vector<std::string> names;
    for (const VersionPtr& served : tablespaces_.Served(call.access)) {
      names.push_back(served->record.tablespace);
    }
    return JsonTexts(names);
  }

  std::string DescribeServed(const HttpCall& call) {
    const OpenVersionPtr served = tablespaces_.Find(call.path.front(), call.access);
    return served ? TablespaceJson(served->record(), Nodes(call)) : "null";
  }

  std::string ListVersions(const HttpCall& call) {
    const std::vector<std::string> nodes = Nodes(call);
    std::vector<std::string> members;
    for (const VersionPtr& version : tablespaces_.VersionsOf(call.path.front(), call.access)) {
      members.push_back(fmt::format(R"("{}":{})", version->record.number,
                                    TablespaceJson(version->record, nodes)));
    }
    return fmt::format("{{{}}}", fmt::join(members, ","));
  }

  std::string DescribeContents(const HttpCall& call) {
    const std::optional<std::string> wanted = ReadParameter(call, "version");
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

  std::string ListDeployments(const HttpCall& call) {
    return DeploymentsJson(deployments_.List(call.access), NodeOf(call));
  }

  // A client that gets the same answer through that folder's socket is the server's owner.
  std::string Home(const HttpCall& call) {
    call.access.Require(Right::kAdmin, kAllDatabases);
    return fmt::format(R"({{"folder":{},"run":"{}"}})",
                       JsonString(tablespaces_.folder().parent_path().native()), run_id_);
  }

  std::string Deploy(const HttpCall& call) try {
    const bool waits = Understand([&] {
      UrlParameters url = call.http.query();
      return TakeFlag(url, "wait");
    });
    DeployBody body =
        Understand([&] { return ReadDeployBody(call.http.ReadBody(kMaxChangeBodyBytes)); });
    return DeployInfoJson(
        deployments_.Start(std::move(body.requests), std::move(body.uris), call.access,
                           waits ? &call.http.connection() : nullptr),
        NodeOf(call));
  } catch (const Error& error) {
    if (!BelongsInReply(error)) throw;
    return DeployRefusalJson(error.what());
  }

  void CancelDeployment(const HttpCall& call) {
    const std::string callback = Understand([&] {
      std::string name = ReadParameter(call, "callback").value_or("");
      CheckCallback(name, options_);
      return name;
    });
    const std::string status = StatusOf([&] {
      const VersionNumber number = ParseVersionNumber(ReadParameter(call, "version").value_or(""));
      deployments_.Cancel(number, call.access);
      return fmt::format("Cancelled the deploy of version {}", number);
    });
    Reply(call.http, status, callback);
  }

  std::string Rollback(const HttpCall& call) {
    const std::vector<Switch> switches =
        Understand([&] { return ReadRollbackBody(call.http.ReadBody(kMaxChangeBodyBytes)); });
    return StatusOf([&] {
      for (const VersionPtr& served : tablespaces_.Rollback(switches, call.access)) {
        log_.Write(Log::Level::kInfo, "rolled_back",
                   {{"tablespace", served->record.tablespace},
                    {"version", fmt::to_string(served->record.number)},
                    {"user", call.access.user}});
      }
      return "Done";
    });
  }

  std::string Prune(const HttpCall& call) {
    return StatusOf(
        [&] { return fmt::format("Old versions removed: {}", tablespaces_.Prune(call.access)); });
  }

  std::string Drop(const HttpCall& call) {
    return StatusOf([&] {
      tablespaces_.Drop(call.path.front(), call.access);
      log_.Write(Log::Level::kInfo, "tablespace_dropped",
                 {{"tablespace", call.path.front()}, {"user", call.access.user}});
      return "Done";
    });
  }

  const RestOptions options_;
  const Log& log_;
  const int64_t started_millis_ = SystemNanos() / 1'000'000;
  const std::string run_id_ = absl::BytesToHexString(RandomBytes(16));
  Tablespaces& tablespaces_;
  const std::unique_ptr<Replicas> replicas_;  // nullptr outside a cluster.
  QueryRoutes queries_;
  Deployments deployments_;
};

RestApi::RestApi(Service& service, Tablespaces& tablespaces, Router& router,
                 const RestOptions& options)
    : endpoints_(std::make_unique<Endpoints>(service, tablespaces, router, options)) {}

RestApi::~RestApi() = default;

void RestApi::Join(const std::string& address) { endpoints_->Join(address); }

}  // namespace colonnade::tablespace
