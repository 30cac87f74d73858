// Framing: the native protocol with its codecs, Thrift's transports, and both sides of HTTP. An
// input's first byte chooses among them, and its second how many bytes arrive at a time.

#include <array>

#include "base/coding.h"
#include "fuzz/protocols.h"
#include "fuzz/recorded_connection.h"

namespace colonnade::fuzz {
namespace {

void Echo(net::HttpExchange& exchange) {
  if (exchange.path() == "/thrift") return AnswerInThrift(exchange);
  std::string reply = net::PercentDecode(exchange.path());
  for (const auto& [name, value] : exchange.query()) reply += name + value;
  if (const auto login = exchange.BasicCredentials()) reply += login->user + login->password;
  if (exchange.method() == "POST") reply += exchange.ReadBody(kMessageBytes);
  if (exchange.path() != "/stream") {
    const std::string type(exchange.Header("Accept"));
    return exchange.Respond(200, type, reply, {{"Location", net::PercentDecode(type)}});
  }
  exchange.OfferGzip();
  exchange.BeginResponse(200, net::kPlainText);
  exchange.WriteBody(reply);
}

struct Conversation {
  void (*hold)(net::Connection&);
  // HTTP's parser may name another of several faults, by how much of them has arrived.
  bool ignores_timing;
};

enum Kind : char { kNative, kThrift, kHttpServer, kHttpClient };

constexpr std::array<Conversation, 4> kConversations = {{
    {ConverseNatively, true},
    {ConverseInThrift, true},
    {[](net::Connection& client) { net::ServeHttp(client, Echo); }, false},
    {[](net::Connection& server) { net::RequestUpgrade(server, "host", "/", "p", {}); }, false},
}};

std::string AnswersTo(std::string_view input, const Conversation& conversation,
                      size_t piece_bytes) {
  RecordedConnection connection(input, piece_bytes);
  try {
    Accepts([&] { conversation.hold(connection); });
  } catch (const net::Disconnected&) {
    // As every recording ends.
  }
  return connection.written();
}

void RunProtocol(std::string_view input) {
  if (input.size() < 2) return;
  const Conversation& conversation =
      kConversations[static_cast<uint8_t>(input[0]) % kConversations.size()];
  const size_t piece_bytes = 1 + static_cast<uint8_t>(input[1]);
  input.remove_prefix(2);
  const std::string answers = AnswersTo(input, conversation, piece_bytes);
  Require(!conversation.ignores_timing || answers == AnswersTo(input, conversation, input.size()),
          "requests get the same answers, however they arrive");
}

std::vector<std::string> ProtocolSeeds() {
  std::vector<std::string> seeds;
  const auto add = [&](Kind kind, const std::string& bytes) {
    seeds.push_back(std::string{kind, 6} + bytes);
  };
  for (const std::string& frames : NativeSeeds()) add(kNative, frames);
  for (const std::string& call : ThriftCalls()) {
    std::string framed;
    AppendBigEndian(framed, call.size(), 4);
    framed += call;
    add(kThrift, call + call);
    add(kThrift, framed + framed);
    add(kHttpServer,
        fmt::format("POST /thrift HTTP/1.1\r\nContent-Length: {}\r\n\r\n{}", call.size(), call));
  }
  add(kHttpServer,
      "GET /a%20b?x=1+2&y=%41 HTTP/1.1\r\nAuthorization: Basic YTpi\r\nAccept: a/b\r\n\r\n"
      "HEAD /stream HTTP/1.0\r\nConnection: close\r\n\r\n");
  add(kHttpServer,
      "POST /stream HTTP/1.1\r\nExpect: 100-continue\r\nAccept-Encoding: br, gzip;q=0.5\r\n"
      "Transfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nTrailer: t\r\n\r\n");
  add(kHttpServer, "PUT / HTTP/1.1\r\nContent-Length: 6\r\n\r\nunreadGET / HTTP/1.1\r\n\r\n");
  add(kHttpClient, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: p\r\n\r\n");
  add(kHttpClient,
      fmt::format("HTTP/1.1 403 No\r\nContent-Type: {}\r\nContent-Length: 3\r\n\r\nno\n",
                  net::kPlainText));
  return seeds;
}

}  // namespace

const Target kProtocol = {"protocol", RunProtocol, ProtocolSeeds};

}  // namespace colonnade::fuzz
