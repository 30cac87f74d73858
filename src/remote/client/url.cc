#include "remote/client/url.h"

#include <re2/re2.h>

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "base/error.h"
#include "node/cluster_url.h"

namespace colonnade::remote {
namespace {

constexpr uint16_t kUsualPort = 4412;

[[noreturn]] void RejectUrl() {
  Fail(ErrorCode::kInvalid,
       "A server's URL is colonnade://[user[:password]@]host[:port], or colonnades:// for TLS. In "
       "a user or a password, write % as %25");
}

std::string Unescaped(const std::string& text) try {
  return net::PercentDecode(text);
} catch (const Error&) {
  RejectUrl();  // The first message may quote the password.
}

}  // namespace

bool IsUrl(std::string_view location) {
  const size_t colon = location.find("://");
  return colon != std::string_view::npos && location.find('/') > colon;
}

bool IsServerUrl(std::string_view location) { return IsUrl(location) && !IsClusterUrl(location); }

ServerUrl ParseUrl(std::string_view url, const std::string& password) {
  static const RE2 kForm(
      R"((?si)colonnade(s?)://(?:([^:]+)(?::(.*))?@)?(?:([\w.-]+)|\[([\w:.%]+)\])(?::(\d+))?/?)",
      RE2::Latin1);
  std::string secure;
  std::string user;
  std::string written_password;
  std::string host;
  std::string bracketed_host;
  std::string port_text;
  uint32_t port = kUsualPort;
  if (!RE2::FullMatch(url, kForm, &secure, &user, &written_password, &host, &bracketed_host,
                      &port_text) ||
      (!port_text.empty() && !absl::SimpleAtoi(port_text, &port)) || port == 0 ||
      port > UINT16_MAX) {
    RejectUrl();
  }
  ServerUrl server{{host + bracketed_host, static_cast<uint16_t>(port), !secure.empty()}};
  if (user.empty()) return server;
  server.credentials = {Unescaped(user),
                        written_password.empty() ? password : Unescaped(written_password)};
  const char* from_environment = std::getenv("COLONNADE_PASSWORD");
  if (server.credentials->password.empty() && from_environment != nullptr) {
    server.credentials->password = from_environment;
  }
  return server;
}

std::string WithoutPasswords(std::string text) {
  RE2::GlobalReplace(&text, RE2(R"((://[^:\s]*):.*@)", RE2::Latin1), R"(\1@)");
  return text;
}

}  // namespace colonnade::remote
