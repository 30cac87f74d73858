#include "service/browser_logins.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "base/error.h"
#include "service/gate.h"

namespace colonnade {
namespace {

constexpr size_t kMaxBrowserLogins = 16'384;

// Browsers give all ports of a host the same cookies, so two servers need two names.
std::string CookiePrefix(const net::HttpExchange& request) {
  const std::string_view host = request.Header("Host");
  uint32_t port = 0;
  const bool has_port = absl::SimpleAtoi(host.substr(host.rfind(':') + 1), &port);
  return has_port ? fmt::format("colonnade_{}=", port) : "colonnade=";
}

std::string CookieOf(const net::HttpExchange& request) {
  const std::string prefix = CookiePrefix(request);
  for (std::string_view cookie : absl::StrSplit(request.Header("Cookie"), ';')) {
    cookie = absl::StripAsciiWhitespace(cookie);
    if (absl::ConsumePrefix(&cookie, prefix)) return std::string(cookie);
  }
  return {};
}

net::HttpHeaders SetCookie(const net::HttpExchange& request, std::string_view value,
                           std::string_view attribute) {
  return {{"Set-Cookie", fmt::format("{}{}; Path=/api; HttpOnly; SameSite=Strict{}",
                                     CookiePrefix(request), value, attribute)}};
}

}  // namespace

struct BrowserLogins::Login {
  std::string user;
  PasswordHash password;
};

BrowserLogins::BrowserLogins(Gate& gate)
    : gate_(gate), logins_("log-in", kMaxBrowserLogins, std::chrono::hours(24)) {}

BrowserLogins::Welcome BrowserLogins::LogIn(net::HttpExchange& request,
                                            const net::Credentials& credentials) {
  // Taken first, so that a password that changes meanwhile ends this log-in.
  const std::optional<PasswordHash> password = gate_.PasswordOf(credentials.user);
  Welcome welcome{gate_.LogIn(request.connection(), credentials)};
  if (!password || request.connection().from_owner()) return welcome;
  logins_.Remove(CookieOf(request));
  const std::string id =
      logins_.Add(std::make_shared<Login>(credentials.user, *password), welcome.access);
  welcome.cookie = SetCookie(request, id, request.connection().is_tls() ? "; Secure" : "");
  return welcome;
}

std::optional<Access> BrowserLogins::Resume(net::HttpExchange& request) {
  const std::shared_ptr<Login> login = logins_.Find(CookieOf(request));
  if (!login) return std::nullopt;
  return gate_.Readmit(request.connection(), login->user, login->password);
}

net::HttpHeaders BrowserLogins::LogOut(const net::HttpExchange& request) {
  logins_.Remove(CookieOf(request));
  return SetCookie(request, "", "; Max-Age=0");
}

}  // namespace colonnade
