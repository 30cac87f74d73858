#pragma once

#include <memory>
#include <string>

#include "flight/module/calls.h"

namespace colonnade::flight {

// Passes each of Flight SQL's commands to its request's Call.
std::unique_ptr<af::FlightServerBase> NewSqlService(const std::string& version);

}  // namespace colonnade::flight
