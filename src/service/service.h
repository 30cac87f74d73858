#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "api/instance.h"
#include "base/access.h"
#include "net/http.h"
#include "service/activity.h"
#include "service/log.h"
#include "service/metrics.h"

namespace colonnade {

struct ServiceLimits {
  // One request, or one reply that cannot be cut into parts.
  size_t message_bytes = size_t{256} << 20;
  // These three count over all clients.
  size_t connections = 4096;
  size_t scanners = 4096;
  size_t sessions = 4096;
};

// What every protocol of one server shares. Thread-safe.
//
// A protocol is a class with a constructor that takes `Service&`, and `Serve(net::Connection&)`,
// which runs on a thread of the connection's own until it ends.
class Service {
 public:
  virtual ~Service() = default;

  virtual Instance& instance() = 0;
  virtual const ServiceLimits& limits() const = 0;
  virtual Log& log() = 0;
  virtual Metrics& metrics() = 0;
  virtual Activity& activity() = 0;

  // With no users configured, any name and password will do, or none. Otherwise throws kDenied.
  virtual Access LogIn(const net::Connection& from,
                       const std::optional<net::Credentials>& credentials) = 0;
  // The same for a request. It also refuses one that a web page of another site had a browser send.
  // If it throws, it has answered 401 or 403.
  virtual Access LogIn(net::HttpExchange& request) = 0;
  // For protocols that cannot log in. Throws kDenied for an address outside the allow-list.
  virtual Access AdmitByAddress(const net::Connection& from) = 0;

  // Stops the server as SIGTERM does, and returns at once.
  virtual void RequestStop() = 0;
};

}  // namespace colonnade
