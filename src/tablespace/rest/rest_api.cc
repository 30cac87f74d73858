#include "tablespace/rest/rest_api.h"

#include "base/error.h"
#include "service/gate.h"
#include "service/http_errors.h"
#include "tablespace/rest/change_routes.h"
#include "tablespace/rest/peer_query.h"
#include "tablespace/rest/replies.h"
#include "tablespace/rest/status_routes.h"
#include "tablespace/versions/placement.h"

namespace colonnade::tablespace {
namespace {

constexpr std::string_view kOpenApi =
#include "openapi.json.inc"
    ;

}  // namespace

class RestApi::Endpoints {
 public:
  Endpoints(Service& service, Tablespaces& tablespaces, Router& router, const RestOptions& options)
      : options_(options),
        tablespaces_(tablespaces),
        replicas_(tablespaces.peers()
                      ? std::make_unique<Replicas>(*tablespaces.peers(), tablespaces, service.log())
                      : nullptr),
        queries_(service, tablespaces_, replicas_.get(), options_),
        deployments_(service, tablespaces_, std::chrono::seconds(options.max_deploy_seconds)),
        status_(tablespaces_, replicas_.get(), queries_, deployments_),
        changes_(tablespaces_, deployments_, status_, service.log(), options_) {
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
  std::string AnswerPeer(net::HttpExchange& http, ByteReader in) {
    switch (static_cast<PeerCall>(in.Byte())) {
      case PeerCall::kQuery:
        return queries_.AnswerPeer(http, in);
      case PeerCall::kStatus:
        return status_.OwnStatus({http, ReadAccess(in), {}});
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
    const auto describe = [&](std::string_view path, auto answer) {
      add("GET", path, {.counted = false}, [this, answer](const HttpCall& call) {
        Reply(call.http, std::invoke(answer, status_, call));
      });
    };
    const auto change = [&](std::string_view method, std::string_view path, auto answer) {
      add(method, path, {}, [this, answer](const HttpCall& call) {
        Reply(call.http, std::invoke(answer, changes_, call));
      });
    };
    const Router::Options script{.any_site = options_.jsonp};
    const auto query = std::bind_front(&QueryRoutes::AnswerOne, &queries_);
    add("GET", "query/{tablespace}", script, query);
    add("POST", "query/{tablespace}", {}, query);
    add("GET", "multiquery/{tablespace}", script,
        std::bind_front(&QueryRoutes::AnswerMany, &queries_));
    describe("overview", &StatusRoutes::Overview);
    describe("dnodelist", &StatusRoutes::ListNodes);
    describe("dnode/{address}", &StatusRoutes::DescribeNode);
    describe("dnode/{address}/status", &StatusRoutes::DescribeNode);
    describe("tablespaces", &StatusRoutes::ListTablespaces);
    describe("tablespace/{name}", &StatusRoutes::DescribeServed);
    describe("tablespace/{name}/versions", &StatusRoutes::ListVersions);
    describe("tablespace/{name}/contents", &StatusRoutes::DescribeContents);
    describe("deployments", &StatusRoutes::ListDeployments);
    describe("deploy/home", &StatusRoutes::Home);
    change("POST", "deploy", &ChangeRoutes::Deploy);
    add("GET", "canceldeployment", {}, std::bind_front(&ChangeRoutes::CancelDeployment, &changes_));
    change("POST", "rollback", &ChangeRoutes::Rollback);
    change("GET", "cleanoldversions", &ChangeRoutes::Prune);
    change("DELETE", "tablespace/{name}", &ChangeRoutes::Drop);
  }

  const RestOptions options_;
  Tablespaces& tablespaces_;
  const std::unique_ptr<Replicas> replicas_;  // nullptr outside a cluster.
  QueryRoutes queries_;
  Deployments deployments_;
  StatusRoutes status_;
  ChangeRoutes changes_;
};

RestApi::RestApi(Service& service, Tablespaces& tablespaces, Router& router,
                 const RestOptions& options)
    : endpoints_(std::make_unique<Endpoints>(service, tablespaces, router, options)) {}

RestApi::~RestApi() = default;

void RestApi::Join(const std::string& address) { endpoints_->Join(address); }

}  // namespace colonnade::tablespace
