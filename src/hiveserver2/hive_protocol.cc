#include "hiveserver2/hive_protocol.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>
#include <thrift/TProcessor.h>

#include "base/error.h"
#include "hiveserver2/handler.h"
#include "thrift_io/serve.h"

namespace colonnade {
namespace {

// A message of SASL's handshake is one of these, a big-endian length, and a payload.
enum class SaslStatus : char { kStart = 1, kBad = 3, kComplete = 5 };

std::string ReadSasl(net::Connection& connection) {
  constexpr size_t kMaxBytes = 16 << 10;
  uint32_t size = 0;
  connection.Peek();
  connection.Consume(sizeof(SaslStatus));
  connection.Read({reinterpret_cast<char*>(&size), sizeof(size)});
  if (ntohl(size) > kMaxBytes) Fail(ErrorCode::kLimit, "The SASL message is too long");
  std::string payload(ntohl(size), '\0');
  connection.Read(payload);
  return payload;
}

void WriteSasl(net::Connection& connection, SaslStatus status, std::string_view payload) {
  const uint32_t size = htonl(payload.size());
  connection.Write(fmt::format("{}{}{}", static_cast<char>(status),
                               std::string_view(reinterpret_cast<const char*>(&size), sizeof(size)),
                               payload));
}

Access LogInBySasl(Service& service, net::Connection& connection) {
  try {
    if (const std::string mechanism = ReadSasl(connection); mechanism != "PLAIN") {
      Fail(ErrorCode::kUnsupported, "SASL {:.20} is not supported, nor is Kerberos. Use PLAIN",
           mechanism);
    }
    // The user to act for, who is ignored, the user, and the password.
    const std::vector<std::string> parts = absl::StrSplit(ReadSasl(connection), '\0');
    if (parts.size() != 3) Fail(ErrorCode::kInvalid, "The PLAIN message is malformed");
    Access access = service.LogIn(connection, net::Credentials{parts[1], parts[2]});
    WriteSasl(connection, SaslStatus::kComplete, {});
    return access;
  } catch (const Error& error) {
    WriteSasl(connection, SaslStatus::kBad,
              error.code() == ErrorCode::kDenied ? "Error validating the login" : error.what());
    throw;
  }
}

}  // namespace

HiveProtocol::HiveProtocol(Service& service)
    : service_(service), sessions_(std::make_unique<hive::Sessions>(service)) {}

HiveProtocol::~HiveProtocol() = default;

void HiveProtocol::Serve(net::Connection& connection) {
  hive::Caller caller{.connection = connection, .over_http = thrift_io::StartsWithHttp(connection)};
  const auto processor = hive::MakeProcessor(service_, *sessions_, caller);
  const size_t message_bytes = service_.limits().message_bytes;
  if (caller.over_http) {
    net::ServeHttp(connection, [&](net::HttpExchange& request) {
      caller.login = service_.LogIn(request);
      const std::string_view path = request.path();
      if (path != "/" && path != "/cliservice" && path != "/cliservice/") {
        Fail(ErrorCode::kNotFound, "HiveServer2's path is /cliservice");
      }
      thrift_io::ServeExchange(request, *processor, message_bytes);
    });
    return;
  }
  if (connection.Peek().front() == static_cast<char>(SaslStatus::kStart)) {
    caller.login = LogInBySasl(service_, connection);
  }
  const absl::Cleanup close = [&] { sessions_->CloseAllOf(connection); };
  thrift_io::ServeStream(connection, *processor, message_bytes);
}

}  // namespace colonnade
