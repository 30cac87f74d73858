#include "net/socket.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <cassert>
#include <chrono>
#include <cstring>

#include "base/error.h"

namespace colonnade::net {
namespace {

// A peer whose machine has vanished is noticed within two minutes.
constexpr int kKeepAliveIdleSeconds = 60;
constexpr int kKeepAliveIntervalSeconds = 10;
constexpr int kKeepAliveProbes = 6;

constexpr int kConnectMilliseconds = 30'000;
constexpr char kTlsHandshakeRecord = 0x16;

void SetOption(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof(value));
}

bool ConnectTo(const Descriptor& socket, const sockaddr* address, socklen_t size) {
  return socket && TEMP_FAILURE_RETRY(::connect(socket.get(), address, size)) == 0;
}

}  // namespace

Socket::Socket(Descriptor tcp, const Endpoint& peer)
    : descriptor_(std::move(tcp)), ip_(peer.ip()), peer_(peer.ToString()) {
  SetOption(descriptor_, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(descriptor_, SOL_SOCKET, SO_KEEPALIVE, 1);
  SetOption(descriptor_, IPPROTO_TCP, TCP_KEEPIDLE, kKeepAliveIdleSeconds);
  SetOption(descriptor_, IPPROTO_TCP, TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
  SetOption(descriptor_, IPPROTO_TCP, TCP_KEEPCNT, kKeepAliveProbes);
}

Socket::Socket(Descriptor unix_socket) : descriptor_(std::move(unix_socket)), peer_("local") {}

bool Socket::PeerStartsTls() {
  char first = 0;
  if (TEMP_FAILURE_RETRY(::recv(descriptor_.get(), &first, 1, MSG_PEEK)) != 1) {
    throw Disconnected("The connection was closed");
  }
  return first == kTlsHandshakeRecord;
}

size_t Socket::Receive(std::span<char> buffer) {
  ssize_t received = 0;
  if (!reading_stopped_) {
    received = tls_
                   ? static_cast<ssize_t>(tls_->Receive(buffer))
                   : TEMP_FAILURE_RETRY(::recv(descriptor_.get(), buffer.data(), buffer.size(), 0));
  }
  if (received <= 0) throw Disconnected("The connection was closed");
  return received;
}

std::string_view Socket::Peek(size_t count) {
  assert(count <= kMaxPeekBytes);
  if (end_ - begin_ < count) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    while (end_ < count) end_ += Receive({buffer_.get() + end_, kMaxPeekBytes - end_});
  }
  return {buffer_.get() + begin_, end_ - begin_};
}

void Socket::Read(std::span<char> buffer) {
  while (!buffer.empty()) {
    size_t count = 0;
    if (begin_ == end_ && buffer.size() >= kMaxPeekBytes) {
      count = Receive(buffer);
    } else {
      count = Peek().copy(buffer.data(), buffer.size());
      Consume(count);
    }
    buffer = buffer.subspan(count);
  }
}

void Socket::Write(std::string_view bytes) {
  if (tls_) {
    if (!tls_->Send(bytes)) throw Disconnected("The connection was closed");
    return;
  }
  while (!bytes.empty()) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(::send(descriptor_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) throw Disconnected("The connection was closed");
    bytes.remove_prefix(sent);
  }
}

void Socket::StopReading() {
  reading_stopped_ = true;
  ::shutdown(descriptor_.get(), SHUT_RD);
}

void Socket::Shutdown() {
  reading_stopped_ = true;
  ::shutdown(descriptor_.get(), SHUT_RDWR);
}

bool Socket::PeerHasLeft() const {
  pollfd watch{.fd = descriptor_.get(), .events = POLLRDHUP};
  return ::poll(&watch, 1, 0) == 1;
}

void Socket::Finish() {
  constexpr int kQuietMilliseconds = 500;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
  if (tls_) tls_->Close();
  ::shutdown(descriptor_.get(), SHUT_WR);
  pollfd watch{.fd = descriptor_.get(), .events = POLLIN};
  while (std::chrono::steady_clock::now() < deadline) {
    if (::poll(&watch, 1, kQuietMilliseconds) != 1) return;
    if (::recv(descriptor_.get(), buffer_.get(), kMaxPeekBytes, 0) <= 0) return;
  }
}

std::unique_ptr<Connection> Connect(const Address& address) {
  int cause = 0;
  for (Endpoint& endpoint : Resolve(address.host, address.port)) {
    Descriptor tcp(::socket(endpoint.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    SetOption(tcp, IPPROTO_TCP, TCP_USER_TIMEOUT, kConnectMilliseconds);
    if (ConnectTo(tcp, endpoint.address(), endpoint.size)) {
      SetOption(tcp, IPPROTO_TCP, TCP_USER_TIMEOUT, 0);
      auto socket = std::make_unique<Socket>(std::move(tcp), endpoint);
      if (address.tls) socket->ConnectTls(address.host);
      return socket;
    }
    cause = errno;
  }
  const std::string name = fmt::format("{}:{}", address.host, address.port);
  if (cause == ECONNREFUSED) {
    Fail(ErrorCode::kIo, "Nothing is listening at {}. Start the server, or check the address",
         name);
  }
  errno = cause;
  FailOnSocket("connect to", name);
}

std::unique_ptr<Connection> Connect(const std::filesystem::path& unix_socket) {
  const UnixAddress address(unix_socket);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!ConnectTo(socket, address.address(), UnixAddress::size())) {
    FailOnSocket("connect to", unix_socket.native());
  }
  return std::make_unique<Socket>(std::move(socket));
}

}  // namespace colonnade::net
