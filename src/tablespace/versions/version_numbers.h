#pragma once

#include <cstdint>

#include "base/clock.h"
#include "tablespace/versions/records.h"

namespace colonnade::tablespace {

inline constexpr int kVersionSecondsBits = 32;

// For the deploy that begins now, and is the `count`th.
inline VersionNumber NumberOfDeploy(uint64_t count) {
  return (count << kVersionSecondsBits) + SystemNanos() / 1'000'000'000;
}

inline bool CouldNumberDeploy(VersionNumber number) { return number >> kVersionSecondsBits != 0; }

}  // namespace colonnade::tablespace
