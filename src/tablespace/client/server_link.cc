#include "tablespace/client/server_link.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include "api/instance.h"
#include "base/error.h"
#include "service/json_input.h"

namespace colonnade::tablespace {
namespace {

remote::ServerUrl ParseHttpUrl(std::string_view url) try {
  constexpr std::string_view kHttp = "http";
  return remote::ParseUrl(absl::StartsWithIgnoreCase(url, kHttp)
                              ? fmt::format("colonnade{}", url.substr(kHttp.size()))
                              : std::string(url));
} catch (const Error&) {
  Fail(ErrorCode::kInvalid,
       "A server's URL is http://[user[:password]@]host[:port], or https:// for TLS. In a user or "
       "a password, write % as %25");
}

[[noreturn]] void FailAsServerDid(const net::HttpResponse& response, const std::string& server) {
  const ErrorCode code =
      response.status == 401 || response.status == 403 ? ErrorCode::kDenied : ErrorCode::kIo;
  std::string message;
  if (response.content_type.starts_with("application/json")) {
    message = JsonInput("reply", response.body).root()["error"]["message"].Text();
  } else if (response.content_type == net::kPlainText) {
    message = absl::StripTrailingAsciiWhitespace(response.body);
  } else {
    Fail(code, "{} answered with HTTP status {}. Is that Colonnade's HTTP port?", server,
         response.status);
  }
  if (response.status == 401) {
    message += ". Give them as http://USER@HOST:PORT and $COLONNADE_PASSWORD";
  }
  throw Error(code, message);
}

}  // namespace

ServerLink::ServerLink(std::string_view url) : url_(ParseHttpUrl(url)) {
  const net::Address& address = url_->address;
  name_ = absl::StrContains(address.host, ':') ? fmt::format("[{}]:{}", address.host, address.port)
                                               : fmt::format("{}:{}", address.host, address.port);
}

ServerLink ServerLink::ThroughFolder(const std::filesystem::path& database_folder) {
  ServerLink link;
  link.name_ = database_folder.string();
  return link;
}

std::string ServerLink::Ask(std::string_view method, std::string_view path,
                            std::string_view json) const try {
  net::HttpResponse response = url_
                                   ? net::SendHttp(*net::Connect(url_->address),
                                                   {method, name_, path, url_->credentials, json})
                                   : net::SendHttp(*net::Connect(ServerSocket(name_)),
                                                   {method, "localhost", path, std::nullopt, json});
  if (response.status != 200) FailAsServerDid(response, name_);
  return std::move(response.body);
} catch (const net::Disconnected&) {
  Fail(ErrorCode::kIo, "Lost the connection to the server at {}. It may have done what was asked",
       name_);
}

std::string TablespacePath(std::string_view name) {
  std::string path = "/api/tablespace/";
  for (const char c : name) {
    path += absl::ascii_isalnum(c) ? std::string(1, c)
                                   : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return path;
}

}  // namespace colonnade::tablespace
