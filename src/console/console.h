#pragma once

#include "service/router.h"

namespace colonnade::console {

// Serves the web console at / and under /assets/. Its files hold nothing of the database's, so they
// need no log-in: the page itself asks for one.
void AddConsoleRoutes(Router& router);

}  // namespace colonnade::console
