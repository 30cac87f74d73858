#include "http_load.h"

#include <absl/strings/ascii.h>
#include <poll.h>

#include <chrono>
#include <future>
#include <thread>

#include "net/listener.h"

namespace colonnade::tablespace {
namespace {

constexpr const char* kLoopback = "127.0.0.1";

std::string InUrl(std::string_view text) {
  std::string encoded;
  for (const char byte : text) {
    encoded += absl::ascii_isalnum(byte) || byte == '_' ? std::string(1, byte)
                                                        : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

std::string RequestOf(const Ask& ask, bool bound) {
  const std::string parameters = bound ? "&params=" + InUrl("[\"" + ask.key + "\"]") : "";
  return fmt::format("GET /api/query/pagecounts?key={}&sql={}{} HTTP/1.1\r\nHost: {}\r\n\r\n",
                     InUrl(ask.key), InUrl(bound ? ask.statement : ask.text), parameters,
                     kLoopback);
}

// The clients share the cores with the server, so they do as little as they can.
void ReadReply(net::Connection& connection) {
  constexpr std::string_view kLength = "Content-Length: ";
  constexpr std::string_view kEndOfHead = "\r\n\r\n";
  std::string_view reply = connection.Peek();
  while (reply.find(kEndOfHead) == std::string_view::npos)
    reply = connection.Peek(reply.size() + 1);
  const size_t body = reply.find(kEndOfHead) + kEndOfHead.size();
  const size_t size =
      body + std::stoul(std::string(reply.substr(reply.find(kLength) + kLength.size(), 8)));
  reply = connection.Peek(size);
  if (!reply.substr(body).starts_with(R"({"result":[{)"))
    Fail(ErrorCode::kIo, "The reply is {}", reply);
  connection.Consume(size);
}

}  // namespace

std::vector<double> LoadPort(const Load& load, uint16_t port) {
  using std::chrono::steady_clock;
  std::vector<std::string> requests;
  for (const Ask& ask : load.asks) requests.push_back(RequestOf(ask, load.bound));
  const auto end = steady_clock::now() + std::chrono::duration<double>(load.seconds);
  const auto run_client = [&](size_t next) {
    const auto connection = net::Connect({kLoopback, port});
    std::vector<double> micros;
    for (auto start = steady_clock::now(); start < end;) {
      connection->Write(requests[next++ % requests.size()]);
      ReadReply(*connection);
      const auto now = steady_clock::now();
      micros.push_back(
          std::chrono::duration<double, std::micro>(now - std::exchange(start, now)).count());
    }
    return micros;
  };
  std::vector<std::future<std::vector<double>>> clients;
  for (size_t i = 0; i < load.clients; ++i) {
    clients.push_back(
        std::async(std::launch::async, run_client, i * requests.size() / load.clients));
  }
  std::vector<double> all;
  for (auto& client : clients) std::ranges::copy(client.get(), std::back_inserter(all));
  return all;
}

std::vector<double> LoadTarget(const Load& load, QueryTarget& target) {
  constexpr int kPollMillis = 20;
  net::Listener listener(net::Resolve(kLoopback, 0).front());
  const RestOptions options;
  const std::jthread server([&](const std::stop_token& stop) {
    std::vector<std::jthread> connections;
    while (!stop.stop_requested()) {
      pollfd waiting{.fd = listener.descriptor(), .events = POLLIN};
      ::poll(&waiting, 1, kPollMillis);
      std::shared_ptr<net::Socket> socket = listener.Accept();
      if (!socket) continue;
      connections.emplace_back([&, socket] {
        try {
          net::ServeHttp(*socket,
                         [&](net::HttpExchange& http) { AnswerQuery(http, options, target); });
        } catch (const net::Disconnected&) {
          // The client has finished.
        }
      });
    }
  });
  return LoadPort(load, std::stoi(listener.address().substr(listener.address().find(':') + 1)));
}

}  // namespace colonnade::tablespace
