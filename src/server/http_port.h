#pragma once

#include "remote/host/native_protocol.h"
#include "service/router.h"
#include "service/service.h"

namespace colonnade {

// Answers on the HTTP port, and on the database folder's socket. Thread-safe.
class HttpPort {
 public:
  explicit HttpPort(Service& service);

  void Serve(net::Connection& connection);

 private:
  Router router_;
  remote::NativeProtocol native_;
};

}  // namespace colonnade
