#pragma once

#include <string>
#include <vector>

#include "base/access.h"

namespace colonnade {

// Those of `databases` that a listing may show.
inline std::vector<std::string> Readable(std::vector<std::string> databases, const Access& access) {
  std::erase_if(databases,
                [&](const std::string& name) { return !access.Allows(Right::kRead, name); });
  return databases;
}

}  // namespace colonnade
