#pragma once

#include <memory>

#include "remote/wire/upgrade.h"
#include "service/service.h"

namespace colonnade::remote {

// Serves Colonnade's own clients: see docs/protocol.md. Thread-safe.
class NativeProtocol {
 public:
  explicit NativeProtocol(Service& service);
  ~NativeProtocol();

  // Upgrades a request for kUpgradePath, whose user has `access`, and answers until the connection
  // ends. Throws kUnsupported for a request that asks for no version that this server speaks.
  void Serve(net::HttpExchange& request, const Access& access);

 private:
  class Router;

  std::unique_ptr<Router> router_;
};

}  // namespace colonnade::remote
