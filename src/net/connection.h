#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace colonnade::net {

// The peer went away, or the server is stopping. Not an Error, since nobody is left to tell.
class Disconnected : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A blocking stream of bytes over TCP, TLS or a Unix socket. For one thread at a time, except for
// Shutdown and PeerHasLeft. Reads are buffered and writes are not. Both throw Disconnected.
class Connection {
 public:
  static constexpr size_t kMaxPeekBytes = 64 << 10;

  virtual ~Connection() = default;

  // Waits for at least `count` bytes, up to kMaxPeekBytes, and returns all that have arrived. The
  // view lasts until the next Peek or Read.
  virtual std::string_view Peek(size_t count = 1) = 0;
  virtual void Consume(size_t count) = 0;
  // Fills `buffer`.
  virtual void Read(std::span<char> buffer) = 0;
  virtual void Write(std::string_view bytes) = 0;

  // Makes every call, now or later, throw.
  virtual void Shutdown() = 0;
  virtual bool PeerHasLeft() const = 0;

  virtual bool is_tls() const = 0;
  // As `127.0.0.1:5000`, for logs.
  virtual const std::string& peer() const = 0;
  // Whether it came through the database folder's socket, which only the folder's owner can open.
  virtual bool from_owner() const = 0;
};

struct Address {
  std::string host;
  uint16_t port = 0;
  // The server's certificate is checked against the system's authorities, or SSL_CERT_FILE.
  bool tls = false;
};

// These throw kIo, naming the address.
std::unique_ptr<Connection> Connect(const Address& address);
std::unique_ptr<Connection> Connect(const std::filesystem::path& unix_socket);

}  // namespace colonnade::net
