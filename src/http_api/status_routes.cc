#include <absl/strings/numbers.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/version.h"
#include "http_api/replies.h"
#include "http_api/routes.h"

namespace colonnade::http_api {
namespace {

void GetStatus(Service& service, const HttpCall& call) {
  const Metrics& metrics = service.metrics();
  const auto gauge = [&](std::string_view name) {
    return static_cast<int64_t>(metrics.ReadGauge(name));
  };
  std::vector<Json> traffic;
  for (const auto& [protocol, totals] : metrics.TotalsByProtocol()) {
    traffic.push_back(Json::Object({{"protocol", protocol},
                                    {"requests", totals.count},
                                    {"failures", totals.failures},
                                    {"seconds", totals.seconds},
                                    {"buckets", totals.buckets}}));
  }
  Reply(call, Json::Object({{"version", Version()},
                            {"time", SystemNanos() / 1'000'000},
                            {"startTime", gauge("start_time_seconds") * 1000},
                            {"residentBytes", gauge("resident_bytes")},
                            {"memoryLimitBytes", service.instance().resources().memory_bytes},
                            {"connections", gauge("connections")},
                            {"queries", gauge("queries")},
                            {"latencyBounds", Metrics::BucketBounds()},
                            {"traffic", traffic}}));
}

void ListQueries(Service& service, const HttpCall& call) {
  std::vector<Json> queries;
  for (const Activity::Summary& query : service.activity().List(call.access)) {
    queries.push_back(Json::Object({{"id", query.id},
                                    {"protocol", query.protocol},
                                    {"user", query.user},
                                    {"state", query.state},
                                    {"seconds", SecondsSince(query.began)},
                                    {"text", query.text}}));
  }
  Reply(call, queries);
}

uint64_t KillQuery(Service& service, const HttpCall& call) {
  uint64_t id = 0;
  if (!absl::SimpleAtoi(call.path[0], &id)) {
    Fail(ErrorCode::kInvalid, "A query's id is a number, which GET /queries shows");
  }
  service.activity().Kill(id, call.access);
  return id;
}

}  // namespace

void AddStatusRoutes(Router& router, Service& service) {
  constexpr Router::Options kWatches{.is_link = true, .counted = false};
  router.Add("GET", "/api/v1/status", kWatches, std::bind_front(GetStatus, std::ref(service)));
  for (const std::string_view path : {"/api/v1/queries", "/queries"}) {
    router.Add("GET", path, kWatches, std::bind_front(ListQueries, std::ref(service)));
  }
  router.Add("DELETE", "/api/v1/queries/{id}", [&service](const HttpCall& call) {
    KillQuery(service, call);
    ReplyDone(call);
  });
  router.Add("DELETE", "/queries/{id}", [&service](const HttpCall& call) {
    const uint64_t id = KillQuery(service, call);
    call.http.Respond(200, net::kPlainText, fmt::format("Cancelled query {}\n", id));
  });
  router.Add("GET", "/metrics", kWatches, [&service](const HttpCall& call) {
    call.http.Respond(200, "text/plain; version=0.0.4", service.metrics().Text());
  });
  router.Add("GET", "/healthz", {.open_to_anyone = true, .counted = false},
             [](const HttpCall& call) { call.http.Respond(200, net::kPlainText, "ok\n"); });
}

}  // namespace colonnade::http_api
