#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "net/addresses.h"
#include "net/connection.h"
#include "net/descriptor.h"
#include "net/tls.h"

namespace colonnade::net {

// A Connection, with what only the code that opens and closes one needs.
class Socket final : public Connection {
 public:
  Socket(Descriptor tcp, const Endpoint& peer);
  explicit Socket(Descriptor unix_socket);

  // For a library that is to read and write it in place of this object.
  int descriptor() const { return descriptor_.get(); }

  // These three come before any other read or write. The first waits for a byte.
  bool PeerStartsTls();
  void AcceptTls(const TlsIdentity& identity) { tls_.emplace(descriptor_.get(), identity); }
  void ConnectTls(const std::string& host) { tls_.emplace(descriptor_.get(), host); }

  std::string_view Peek(size_t count = 1) override;
  void Consume(size_t count) override { begin_ += count; }
  void Read(std::span<char> buffer) override;
  void Write(std::string_view bytes) override;
  void Shutdown() override;
  bool PeerHasLeft() const override;
  bool is_tls() const override { return tls_.has_value(); }
  const std::string& peer() const override { return peer_; }
  bool from_owner() const override { return !ip_; }

  // None on a Unix socket.
  const std::optional<Ip>& ip() const { return ip_; }
  // Like Shutdown, but a reply can still be written. May be called from any thread.
  void StopReading();
  // Ends the output, and for a moment discards what the peer still sends. Closing with input
  // unread resets the connection, and the peer could lose the reply that says why.
  void Finish();

 private:
  size_t Receive(std::span<char> buffer);

  const Descriptor descriptor_;
  const std::optional<Ip> ip_;
  const std::string peer_;
  std::optional<TlsStream> tls_;
  std::atomic<bool> reading_stopped_ = false;
  // Left uninitialised, so that only the pages that requests reach are resident.
  const std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kMaxPeekBytes);
  size_t begin_ = 0;
  size_t end_ = 0;
};

}  // namespace colonnade::net
