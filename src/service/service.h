#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <utility>

#include "api/instance.h"
#include "base/access.h"
#include "net/http.h"
#include "service/activity.h"
#include "service/browser_logins.h"
#include "service/log.h"
#include "service/metrics.h"
#include "service/quota.h"

namespace colonnade {

class Gate;

struct ServiceLimits {
  // One request, or one reply that cannot be cut into parts.
  size_t message_bytes = size_t{256} << 20;
  // These count over all clients.
  size_t connections = 4096;
  size_t scanners = 4096;
  size_t sessions = 4096;
  size_t upload_bytes = size_t{64} << 30;
  // Statements at work. Others wait their turn.
  size_t running = 32;
};

// What every protocol of one server shares. Thread-safe.
//
// A protocol is a class with a constructor that takes `Service&`, and `Serve(net::Connection&)`,
// which runs on a thread of the connection's own until it ends.
class Service {
 public:
  // The references must outlive this.
  Service(Instance& instance, const ServiceLimits& limits, Log& log, Gate& gate,
          std::function<void()> request_stop)
      : instance_(instance),
        limits_(limits),
        log_(log),
        gate_(gate),
        request_stop_(std::move(request_stop)),
        activity_(log, limits.running),
        browsers_(gate),
        sessions_(limits.sessions, "open sessions. Close some, or try again later"),
        upload_bytes_(limits.upload_bytes,
                      "bytes of uploads at once. Gzip the file, or load it in parts") {}

  Instance& instance() { return instance_; }
  const ServiceLimits& limits() const { return limits_; }
  Log& log() { return log_; }
  Metrics& metrics() { return metrics_; }
  Activity& activity() { return activity_; }
  Gate& gate() { return gate_; }
  BrowserLogins& browsers() { return browsers_; }
  // Of the protocols whose clients close their sessions by leaving.
  Quota& sessions() { return sessions_; }
  Quota& upload_bytes() { return upload_bytes_; }
  // The database's.
  const std::filesystem::path& folder() const;

  // With no users configured, any name and password will do, or none. Otherwise throws kDenied.
  Access LogIn(const net::Connection& from, const std::optional<net::Credentials>& credentials);
  // For protocols that cannot log in. Throws kDenied for an address outside the allow-list.
  Access AdmitByAddress(const net::Connection& from);
  // The same two for a request. They also refuse one that a web page of another site had a browser
  // send. If they throw, they have answered 401 or 403.
  Access LogIn(net::HttpExchange& request);
  Access AdmitByAddress(net::HttpExchange& request);

  // Stops the server as SIGTERM does, and returns at once.
  void RequestStop() { request_stop_(); }

 private:
  Instance& instance_;
  const ServiceLimits limits_;
  Log& log_;
  Gate& gate_;
  const std::function<void()> request_stop_;
  Metrics metrics_;
  Activity activity_;
  BrowserLogins browsers_;
  Quota sessions_;
  Quota upload_bytes_;
};

}  // namespace colonnade
