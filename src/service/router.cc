#include "service/router.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>
#include <fmt/ranges.h>

#include <array>
#include <cinttypes>
#include <cstdio>

#include "base/error.h"

namespace colonnade {
namespace {

// In the order of ErrorCode.
constexpr std::array<std::string_view, 10> kErrorCodeNames = {
    "invalid",  "not_found", "already_exists", "unsupported", "limit",
    "conflict", "cancelled", "damaged",        "io",          "denied"};

void RespondWithError(net::HttpExchange& request, int status, const Error& error,
                      const net::HttpHeaders& headers = {}) {
  if (request.path().starts_with("/api/")) {
    request.Respond(status, kJsonType, fmt::format("{{\"error\":{}}}\n", ErrorJson(error)),
                    headers);
  } else {
    request.Respond(status, net::kPlainText, fmt::format("{}\n", error.what()), headers);
  }
}

}  // namespace

std::string ErrorJson(const Error& error) {
  uint64_t line = 0;
  uint64_t column = 0;
  std::string place;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): we wrote these numbers.
  if (std::sscanf(error.what(), "line %" SCNu64 ", column %" SCNu64, &line, &column) == 2) {
    place = fmt::format(R"(,"line":{},"column":{})", line, column);
  }
  return fmt::format(R"({{"code":"{}","message":{}{}}})",
                     kErrorCodeNames.at(static_cast<size_t>(error.code())),
                     JsonString(error.what()), place);
}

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

void Router::Answer(net::HttpExchange& request) const {
  try {
    Dispatch(request);
  } catch (const Error& error) {
    if (request.answered()) throw;
    RespondWithError(request, net::HttpStatusOf(error.code()), error);
  }
}

void Router::Dispatch(net::HttpExchange& request) const {
  const std::vector<std::string_view> path = absl::StrSplit(request.path(), '/');
  const std::string_view method = request.method() == "HEAD" ? "GET" : request.method();
  std::vector<std::string_view> methods;
  for (const Route& route : routes_) {
    const std::optional<std::vector<std::string>> parameters = route.Match(path);
    if (!parameters) continue;
    if (route.method == method) return Call(route, request, *parameters);
    methods.push_back(route.method);
  }
  service_.LogIn(request);
  if (methods.empty()) {
    Fail(ErrorCode::kNotFound, "There is no such page. /api/openapi.json describes the API");
  }
  const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
  RespondWithError(request, 405, Error(ErrorCode::kInvalid, "Use " + allowed),
                   {{"Allow", allowed}});
}

void Router::Call(const Route& route, net::HttpExchange& request,
                  std::span<const std::string> parameters) const {
  const Access access =
      route.options.open_to_anyone ? Access{.grants = {}} : service_.LogIn(request);
  const auto start = std::chrono::steady_clock::now();
  bool failed = true;
  const absl::Cleanup record = [&] {
    if (route.requests == nullptr) return;
    route.requests->Record(std::chrono::steady_clock::now() - start, failed);
  };
  route.handler({request, access, parameters});
  failed = false;
}

}  // namespace colonnade
