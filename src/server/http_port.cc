#include "server/http_port.h"

#include "console/console.h"

namespace colonnade {

HttpPort::HttpPort(Service& service) : router_(service), native_(service), api_(service, router_) {
  router_.Add("GET", remote::kUpgradePath, {.counted = false},
              [this](const HttpCall& call) { native_.Serve(call.http, call.access); });
  console::AddConsoleRoutes(router_);
}

}  // namespace colonnade
