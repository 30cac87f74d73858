#include "server/http_port.h"

#include <absl/strings/numbers.h>
#include <fmt/ranges.h>

#include "base/error.h"

namespace colonnade {
namespace {

constexpr std::string_view kOneQueryPath = "/queries/";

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

void KillQuery(net::HttpExchange& request, Activity& activity, const Access& access) {
  uint64_t id = 0;
  if (!absl::SimpleAtoi(request.path().substr(kOneQueryPath.size()), &id)) {
    Fail(ErrorCode::kInvalid, "A query's id is a number, which GET /queries shows");
  }
  activity.Kill(id, access);
  request.Respond(200, net::kPlainText, fmt::format("Cancelled query {}\n", id));
}

}  // namespace

HttpPort::HttpPort(Service& service) : service_(service), native_(service) {
  using net::HttpExchange;
  routes_ = {
      {"GET", remote::kUpgradePath, std::bind_front(&remote::NativeProtocol::Serve, &native_)},
      {"GET", "/metrics",
       [&](HttpExchange& request, const Access& /*access*/) {
         request.Respond(200, "text/plain; version=0.0.4", service.metrics().Text());
       }},
      {"GET", "/queries",
       [&](HttpExchange& request, const Access& access) {
         ListQueries(request, service.activity().List(access));
       }},
      {"DELETE", kOneQueryPath,
       [&](HttpExchange& request, const Access& access) {
         KillQuery(request, service.activity(), access);
       }},
  };
}

void HttpPort::Serve(net::Connection& connection) {
  net::ServeHttp(connection, [this](net::HttpExchange& request) { Answer(request); });
}

void HttpPort::Answer(net::HttpExchange& request) {
  const std::string_view path = request.path();
  if (path == "/healthz") {
    request.Respond(200, net::kPlainText, "ok\n");
    return;
  }
  const Access access = service_.LogIn(request);
  std::vector<std::string_view> methods;
  for (const Route& route : routes_) {
    if (route.path.ends_with('/') ? !path.starts_with(route.path) : path != route.path) continue;
    if (route.method == request.method()) {
      route.handle(request, access);
      return;
    }
    methods.push_back(route.method);
  }
  if (methods.empty()) {
    Fail(ErrorCode::kNotFound, "There is no such page. Try /healthz, /metrics or /queries");
  }
  const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
  request.Respond(405, net::kPlainText, fmt::format("Use {}\n", allowed), {{"Allow", allowed}});
}

}  // namespace colonnade
