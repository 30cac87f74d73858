#pragma once

#include <fmt/format.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "base/checksum.h"
#include "support/temp_dir.h"

namespace colonnade {

// A new database for the test that has `folder`, if the tests are to run on a cluster. The variable
// is its URL, with `{0}` for its name.
inline std::optional<std::string> TestClusterUrl(const TempDir& folder) {
  const char* const pattern = std::getenv("COLONNADE_TEST_CLUSTER");
  if (pattern == nullptr) return std::nullopt;
  return fmt::format(fmt::runtime(pattern), fmt::format("t{:x}", Checksum(folder.path().native())));
}

}  // namespace colonnade
