#pragma once

#include <thread>

#include "http_api/routes.h"

namespace colonnade {

// The JSON API for live tables, which docs/http-api.md describes. Thread-safe.
class HttpApi {
 public:
  // Adds its routes to `router`.
  HttpApi(Service& service, Router& router);

 private:
  void ExpireUntilStopped(const std::stop_token& stop);

  Held<http_api::ScriptSession> sessions_;
  Held<http_api::ScriptRequest> downloads_;
  Held<http_api::Upload> uploads_;
  std::jthread cleaner_;
};

}  // namespace colonnade
