#pragma once

#include "http_api/http_api.h"
#include "remote/host/native_protocol.h"
#include "service/router.h"
#include "service/service.h"

namespace colonnade {

// Answers on the HTTP port, and on the database folder's socket. Thread-safe.
class HttpPort {
 public:
  explicit HttpPort(Service& service);

  // For adding routes, before the first connection.
  Router& router() { return router_; }

  void Serve(net::Connection& connection) { router_.Serve(connection); }

 private:
  Router router_;
  remote::NativeProtocol native_;
  HttpApi api_;
};

}  // namespace colonnade
