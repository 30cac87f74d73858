#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "net/descriptor.h"

namespace colonnade::net {

// An IPv6 address, or an IPv4 one mapped into them.
struct Ip {
  static std::optional<Ip> Parse(std::string_view text);

  bool is_v4() const;
  bool is_loopback() const;
  std::string ToString() const;
  auto operator<=>(const Ip&) const = default;

  std::array<uint8_t, 16> bytes{};
};

class IpRange {
 public:
  // As `10.0.0.7`, `10.0.0.0/8` or `fd00::/8`. Throws kInvalid.
  explicit IpRange(std::string_view text);

  bool Contains(const Ip& ip) const;

 private:
  Ip base_;
  int prefix_bits_ = 0;
};

// An IP address and a port, in the system's form.
struct Endpoint {
  sockaddr* address() { return reinterpret_cast<sockaddr*>(&storage); }
  Ip ip() const;
  // As `127.0.0.1:5000` or `[::1]:5000`.
  std::string ToString() const;

  sockaddr_storage storage{};
  socklen_t size = sizeof(sockaddr_storage);
};

// Never returns none. Throws kIo.
std::vector<Endpoint> Resolve(const std::string& host, uint16_t port);

// The address of a Unix socket, whose path may be longer than the 107 bytes that one can hold.
class UnixAddress {
 public:
  // Throws kIo if the folder cannot be opened.
  explicit UnixAddress(const std::filesystem::path& path);

  const sockaddr* address() const { return reinterpret_cast<const sockaddr*>(&storage_); }
  static socklen_t size();

 private:
  Descriptor folder_;
  sockaddr_storage storage_{};
};

// Throws kIo for the current errno, as in "Cannot `action` `address`: reason".
[[noreturn]] void FailOnSocket(std::string_view action, std::string_view address);

}  // namespace colonnade::net
