#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/access.h"
#include "net/http.h"
#include "service/http_errors.h"
#include "service/service.h"

namespace colonnade {

// A request that has found its route.
struct HttpCall {
  net::HttpExchange& http;
  // With no rights at all on a route that is open to anyone.
  const Access& access;
  // What stood in the place of each `{name}` of the pattern, in order and decoded.
  std::span<const std::string> path;
  // For the metrics. A handler sets it if it reports an error without throwing.
  mutable bool failed = false;
};

// Finds the handler for each request on the HTTP port. Routes are added before the first request,
// and from then on it is thread-safe.
class Router {
 public:
  using Handler = std::function<void(const HttpCall&)>;

  struct Options {
    // No log-in and no check of the calling site: for what is the same on every server, and for a
    // handler that does both itself.
    bool open_to_anyone = false;
    // A browser's cookie is enough, even if no script sent the request. Another site can cause such
    // a request, so it must change nothing.
    bool is_link = false;
    // Pages of other sites may call it. No cookie counts.
    bool any_site = false;
    // Whether it counts in the metrics. Requests that watch the server should not.
    bool counted = true;
  };

  explicit Router(Service& service) : service_(service) {}

  // In `pattern`, `{name}` matches one segment that is not empty, and a final `{name...}` all the
  // rest, even nothing. The first route that matches wins. One for GET also answers HEAD.
  // An Error from `handler` is answered by RespondWithError.
  void Add(std::string_view method, std::string_view pattern, Handler handler);
  void Add(std::string_view method, std::string_view pattern, Options options, Handler handler);

  // Adds the `paths` and `components` of an OpenAPI 3.1 document to /api/openapi.json. The text
  // must outlive this object.
  void Describe(std::string_view openapi) { descriptions_.push_back(openapi); }
  std::span<const std::string_view> descriptions() const { return descriptions_; }

  // Answers requests until the connection ends.
  void Serve(net::Connection& connection) const;

 private:
  class Visitor;

  struct Route {
    std::optional<std::vector<std::string>> Match(std::span<const std::string_view> path) const;
    void Call(const HttpCall& call) const;

    std::string method;
    std::vector<std::string> segments;
    Options options;
    Handler handler;
    Metrics::Requests* requests = nullptr;
  };

  void Dispatch(net::HttpExchange& request, Visitor& visitor) const;

  Service& service_;
  std::vector<Route> routes_;
  std::vector<std::string_view> descriptions_;
};

}  // namespace colonnade
