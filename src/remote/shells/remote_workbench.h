#pragma once

#include <memory>

#include "remote/client/location.h"
#include "shells/workbench.h"

namespace colonnade::remote {

std::unique_ptr<Workbench> WorkbenchAt(OpenedLocation location);

}  // namespace colonnade::remote
