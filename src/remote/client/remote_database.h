#pragma once

#include <memory>

#include "colonnade/database.h"
#include "remote/client/pool.h"

namespace colonnade::remote {

// The public interface, over a server.
std::shared_ptr<Database> OpenRemoteDatabase(std::shared_ptr<Pool> pool);

}  // namespace colonnade::remote
