#include "service/router.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include "base/error.h"
#include "service/gate.h"

namespace colonnade {

// Logs one connection's requests in. One that has the Authorization of the last needs no second
// look, since the gate closes a connection whose user has changed.
class Router::Visitor {
 public:
  explicit Visitor(Service& service) : service_(service) {}

  // If it throws, it has answered 401 or 403.
  const Access& Admit(net::HttpExchange& request, const Options& options) {
    Gate& gate = service_.gate();
    const std::string_view authorization = request.Header("Authorization");
    if (options.open_to_anyone || authorization_ != authorization) authorization_.reset();
    if (options.open_to_anyone) return access_ = {.grants = {}};

    if (!authorization_) needs_password_ = gate.NeedsPasswords();
    if (!options.any_site) Gate::RefuseOtherSites(request);
    if (!needs_password_) gate.RefuseOtherHosts(request);
    if (authorization_) return access_;

    // A page of another site cannot add this header.
    const bool from_script = !request.Header("X-Requested-With").empty();
    if (needs_password_ && authorization.empty() && !options.any_site &&
        (from_script || options.is_link)) {
      if (auto access = service_.browsers().Resume(request)) return access_ = *std::move(access);
    }
    access_ = gate.LogInOrRefuse(request, /*ask_for_password=*/!from_script);
    if (gate.NeedsPasswords() == needs_password_) authorization_ = authorization;
    return access_;
  }

 private:
  Service& service_;
  std::optional<std::string> authorization_;  // That `access_` was given for.
  Access access_;
  bool needs_password_ = true;
};

void Router::Add(std::string_view method, std::string_view pattern, Handler handler) {
  Add(method, pattern, Options(), std::move(handler));
}

void Router::Add(std::string_view method, std::string_view pattern, Options options,
                 Handler handler) {
  const std::string label = fmt::format("{} {}", method, pattern);
  routes_.push_back({std::string(method), absl::StrSplit(pattern, '/'), options, std::move(handler),
                     options.counted ? &service_.metrics().RequestsOf("http", label) : nullptr});
}

std::optional<std::vector<std::string>> Router::Route::Match(
    std::span<const std::string_view> path) const {
  const bool takes_rest = segments.back().ends_with("...}");
  if (takes_rest ? path.size() < segments.size() : path.size() != segments.size()) {
    return std::nullopt;
  }
  std::vector<std::string> parameters;
  for (size_t i = 0; i < segments.size(); ++i) {
    if (takes_rest && i + 1 == segments.size()) {
      parameters.push_back(fmt::to_string(fmt::join(path.subspan(i), "/")));
    } else if (segments[i].starts_with('{') && !path[i].empty()) {
      parameters.emplace_back(path[i]);
    } else if (segments[i] != path[i]) {
      return std::nullopt;
    }
  }
  for (std::string& parameter : parameters) parameter = net::PercentDecode(parameter);
  return parameters;
}

void Router::Route::Call(const HttpCall& call) const {
  const auto start = std::chrono::steady_clock::now();
  bool threw = true;
  const absl::Cleanup record = [&] {
    if (requests == nullptr) return;
    requests->Record(std::chrono::steady_clock::now() - start, threw || call.failed);
  };
  try {
    handler(call);
  } catch (const std::filesystem::filesystem_error& error) {
    throw Error(ErrorCode::kIo, error.what());
  }
  threw = false;
}

void Router::Serve(net::Connection& connection) const {
  Visitor visitor(service_);
  net::ServeHttp(connection, [&](net::HttpExchange& request) {
    try {
      Dispatch(request, visitor);
    } catch (const Error& error) {
      if (request.answered()) throw;
      RespondWithError(request, net::HttpStatusOf(error.code()), error);
    }
  });
}

void Router::Dispatch(net::HttpExchange& request, Visitor& visitor) const {
  const std::vector<std::string_view> path = absl::StrSplit(request.path(), '/');
  const std::string_view method = request.method() == "HEAD" ? "GET" : request.method();
  std::vector<std::string_view> methods;
  for (const Route& route : routes_) {
    const std::optional<std::vector<std::string>> parameters = route.Match(path);
    if (!parameters) continue;
    if (route.method == method) {
      return route.Call({request, visitor.Admit(request, route.options), *parameters});
    }
    methods.push_back(route.method);
  }
  visitor.Admit(request, {});
  if (methods.empty()) {
    Fail(ErrorCode::kNotFound, "There is no such page. /api/openapi.json describes the API");
  }
  const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
  RespondWithError(request, 405, Error(ErrorCode::kInvalid, "Use " + allowed),
                   {{"Allow", allowed}});
}

}  // namespace colonnade
