#pragma once

#include <memory>

#include "flight/bridge.h"
#include "flight/host/link.h"

namespace colonnade::flight {

// Throws kDenied if the client cannot log in.
std::unique_ptr<Call> NewClientCall(Link::Use link, Host::Request request);

}  // namespace colonnade::flight
