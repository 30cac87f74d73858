#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "remote/host/native_protocol.h"
#include "service/service.h"

namespace colonnade {

// Answers on the HTTP port, and on the database folder's socket. Thread-safe.
class HttpPort {
 public:
  explicit HttpPort(Service& service);

  void Serve(net::Connection& connection);

 private:
  struct Route {
    std::string_view method;
    std::string_view path;  // If it ends in `/`, it matches any longer one.
    std::function<void(net::HttpExchange&, const Access&)> handle;
  };

  void Answer(net::HttpExchange& request);

  Service& service_;
  remote::NativeProtocol native_;
  std::vector<Route> routes_;  // Each is reached only after logging in.
};

}  // namespace colonnade
