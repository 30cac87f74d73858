#pragma once

#include <memory>

#include "remote/host/session_keys.h"
#include "service/quota.h"
#include "service/service.h"

namespace colonnade::remote {

inline constexpr std::string_view kProtocolLabel = "native";

// What all of the protocol's connections share.
struct Commons {
  // It owns nothing: the server outlives its connections.
  std::shared_ptr<Instance> instance() const {
    return {std::shared_ptr<Instance>(), &service.instance()};
  }

  Service& service;
  Quota scanners{service.limits().scanners, "open scanners. Close some, or try again later"};
  Quota& sessions = service.sessions();
  Quota& upload_bytes = service.upload_bytes();
  SessionKeys keys{service.activity()};
};

}  // namespace colonnade::remote
