#include "server/http_port.h"

#include <absl/strings/numbers.h>
#include <fmt/ranges.h>

#include "base/error.h"

namespace colonnade {
namespace {

void ListQueries(net::HttpExchange& request, const std::vector<Activity::Summary>& queries) {
  std::vector<std::string> objects;
  for (const Activity::Summary& query : queries) {
    const std::chrono::duration<double> age = std::chrono::steady_clock::now() - query.began;
    objects.push_back(fmt::format(
        R"({{"id":{},"protocol":"{}","user":{},"state":"{}","seconds":{:.3f},"text":{}}})",
        query.id, query.protocol, JsonString(query.user), query.state, age.count(),
        JsonString(query.text)));
  }
  request.Respond(200, "application/json", fmt::format("[{}]\n", fmt::join(objects, ",\n")));
}

void KillQuery(const HttpCall& call, Activity& activity) {
  uint64_t id = 0;
  if (!absl::SimpleAtoi(call.path[0], &id)) {
    Fail(ErrorCode::kInvalid, "A query's id is a number, which GET /queries shows");
  }
  activity.Kill(id, call.access);
  call.http.Respond(200, net::kPlainText, fmt::format("Cancelled query {}\n", id));
}

}  // namespace

HttpPort::HttpPort(Service& service) : router_(service), native_(service) {
  router_.Add("GET", "/healthz", {.open_to_anyone = true, .counted = false},
              [](const HttpCall& call) { call.http.Respond(200, net::kPlainText, "ok\n"); });
  router_.Add("GET", remote::kUpgradePath, {.counted = false},
              [this](const HttpCall& call) { native_.Serve(call.http, call.access); });
  router_.Add("GET", "/metrics", {.counted = false}, [&](const HttpCall& call) {
    call.http.Respond(200, "text/plain; version=0.0.4", service.metrics().Text());
  });
  router_.Add("GET", "/queries", {.counted = false}, [&](const HttpCall& call) {
    ListQueries(call.http, service.activity().List(call.access));
  });
  router_.Add("DELETE", "/queries/{id}",
              [&](const HttpCall& call) { KillQuery(call, service.activity()); });
}

void HttpPort::Serve(net::Connection& connection) {
  net::ServeHttp(connection, [this](net::HttpExchange& request) { router_.Answer(request); });
}

}  // namespace colonnade
