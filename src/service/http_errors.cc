#include "service/http_errors.h"

#include <array>
#include <cinttypes>
#include <cstdio>

#include "base/error.h"
#include "service/log.h"

namespace colonnade {
namespace {

// In the order of ErrorCode.
constexpr std::array<std::string_view, 10> kErrorCodeNames = {
    "invalid",  "not_found", "already_exists", "unsupported", "limit",
    "conflict", "cancelled", "damaged",        "io",          "denied"};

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

void RespondWithError(net::HttpExchange& request, int status, const Error& error,
                      const net::HttpHeaders& headers) {
  if (request.path().starts_with("/api/")) {
    request.Respond(status, kJsonType, fmt::format("{{\"error\":{}}}\n", ErrorJson(error)),
                    headers);
  } else {
    request.Respond(status, net::kPlainText, fmt::format("{}\n", error.what()), headers);
  }
}

}  // namespace colonnade
