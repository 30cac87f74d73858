#include "net/addresses.h"

#include <absl/strings/numbers.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace colonnade::net {
namespace {

constexpr std::array<uint8_t, 12> kV4Prefix = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFF};

Ip MapV4(const in_addr& address) {
  Ip ip;
  std::memcpy(std::ranges::copy(kV4Prefix, ip.bytes.data()).out, &address, sizeof(address));
  return ip;
}

}  // namespace

std::optional<Ip> Ip::Parse(std::string_view text) {
  const std::string terminated(text);
  if (in_addr v4{}; ::inet_pton(AF_INET, terminated.c_str(), &v4) == 1) return MapV4(v4);
  if (Ip ip; ::inet_pton(AF_INET6, terminated.c_str(), ip.bytes.data()) == 1) return ip;
  return std::nullopt;
}

bool Ip::is_v4() const { return std::equal(kV4Prefix.begin(), kV4Prefix.end(), bytes.begin()); }

bool Ip::is_loopback() const {
  return is_v4() ? bytes[kV4Prefix.size()] == IN_LOOPBACKNET
                 : std::ranges::equal(bytes, in6addr_loopback.s6_addr);
}

std::string Ip::ToString() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_v4() ? ::inet_ntop(AF_INET, &bytes[kV4Prefix.size()], text.data(), text.size())
                 : ::inet_ntop(AF_INET6, bytes.data(), text.data(), text.size());
}

IpRange::IpRange(std::string_view text) {
  const size_t slash = text.find('/');
  const std::optional<Ip> base = Ip::Parse(text.substr(0, slash));
  const int all_bits = text.find(':') == std::string_view::npos ? 32 : 128;
  int bits = all_bits;
  if (!base ||
      (slash != std::string_view::npos && !absl::SimpleAtoi(text.substr(slash + 1), &bits)) ||
      bits < 0 || bits > all_bits) {
    Fail(ErrorCode::kInvalid, "'{}' is not an IP address, nor a range such as 10.0.0.0/8", text);
  }
  base_ = *base;
  prefix_bits_ = bits + 128 - all_bits;
}

bool IpRange::Contains(const Ip& ip) const {
  for (int bit = 0; bit < prefix_bits_; ++bit) {
    if (((ip.bytes[bit / 8] ^ base_.bytes[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

Ip Endpoint::ip() const {
  if (storage.ss_family == AF_INET) {
    return MapV4(reinterpret_cast<const sockaddr_in*>(&storage)->sin_addr);
  }
  return {std::to_array(reinterpret_cast<const sockaddr_in6*>(&storage)->sin6_addr.s6_addr)};
}

std::string Endpoint::ToString() const {
  // Both families have the port in the same place.
  const uint16_t port = ntohs(reinterpret_cast<const sockaddr_in*>(&storage)->sin_port);
  const Ip host = ip();
  return host.is_v4() ? fmt::format("{}:{}", host.ToString(), port)
                      : fmt::format("[{}]:{}", host.ToString(), port);
}

std::vector<Endpoint> Resolve(const std::string& host, uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first);
  if (status != 0) Fail(ErrorCode::kIo, "Cannot find host '{}': {}", host, ::gai_strerror(status));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(first, ::freeaddrinfo);
  std::vector<Endpoint> endpoints;
  for (const addrinfo* at = first; at != nullptr; at = at->ai_next) {
    Endpoint& endpoint = endpoints.emplace_back();
    endpoint.size = at->ai_addrlen;
    std::memcpy(&endpoint.storage, at->ai_addr, at->ai_addrlen);
  }
  return endpoints;
}

UnixAddress::UnixAddress(const std::filesystem::path& path) {
  auto& address = *reinterpret_cast<sockaddr_un*>(&storage_);
  std::string name = path.string();
  if (name.size() >= sizeof(address.sun_path)) {
    folder_ = Descriptor(::open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder_) FailOnSocket("reach", name);
    name = fmt::format("/proc/self/fd/{}/{}", folder_.get(), path.filename().string());
  }
  address.sun_family = AF_UNIX;
  name.copy(address.sun_path, sizeof(address.sun_path) - 1);
}

socklen_t UnixAddress::size() { return sizeof(sockaddr_un); }

void FailOnSocket(std::string_view action, std::string_view address) {
  Fail(ErrorCode::kIo, "Cannot {} {}: {}", action, address, std::generic_category().message(errno));
}

}  // namespace colonnade::net
