#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct ssl_ctx_st;
struct ssl_st;

namespace colonnade::net {

// A server's certificate and key. Thread-safe.
class TlsIdentity {
 public:
  // Both are PEM files. Throws kInvalid.
  TlsIdentity(const std::filesystem::path& certificate_chain, const std::filesystem::path& key);

 private:
  friend class TlsStream;

  std::shared_ptr<ssl_ctx_st> context_;
};

// TLS 1.2 or later on a blocking socket, which must outlive it. The constructors shake hands, and
// throw kIo. For one thread at a time.
class TlsStream {
 public:
  TlsStream(int socket, const TlsIdentity& identity);
  // The client's side, which checks that the certificate is trusted and is that of `host`.
  TlsStream(int socket, const std::string& host);

  // Returns how many bytes came, or 0 at the end.
  size_t Receive(std::span<char> buffer);
  // Returns false if the peer has gone.
  bool Send(std::string_view bytes);
  // Tells the peer that nothing more will be sent.
  void Close();

 private:
  TlsStream(int socket, ssl_ctx_st& context);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
};

}  // namespace colonnade::net
