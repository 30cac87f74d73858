#pragma once

#include <functional>
#include <string>

#include "server/options.h"

namespace colonnade {

// Serves a database until SIGTERM, SIGINT or a client's SHUTDOWN, and then closes it. Call it
// before the process has other threads. Once clients can connect, `on_ready` is given a line `NAME
// ADDRESS` for each port and for the console. Throws kInvalid for unsafe options, and kConflict if
// a port or the folder is in use.
void RunServer(const ServerOptions& options,
               const std::function<void(const std::string& addresses)>& on_ready);

}  // namespace colonnade
