#pragma once

#include <filesystem>
#include <memory>

#include "net/socket.h"
#include "service/service.h"

namespace colonnade {

// Serves Arrow Flight SQL on connections that the server has accepted, so that its limits and its
// gate apply as on any port. The first connection loads the module that speaks gRPC. Thread-safe.
class FlightPort {
 public:
  // With a certificate, connections must use TLS, whose handshake is left to Serve.
  FlightPort(Service& service, const std::filesystem::path& tls_certificate,
             const std::filesystem::path& tls_key);
  // No connection may be open.
  ~FlightPort();

  void Serve(net::Socket& socket);

 private:
  class Links;

  std::unique_ptr<Links> links_;
};

}  // namespace colonnade
