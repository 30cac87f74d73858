#pragma once

// As the fixtures `long_run` and `seed` of the Python tests.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace colonnade {

inline bool IsLongRun() {
  const char* value = std::getenv("COLONNADE_LONG");
  return value != nullptr && std::string_view(value) == "1";
}

inline uint64_t TestSeed() {
  const char* value = std::getenv("COLONNADE_SEED");
  return value != nullptr ? std::stoull(value) : 1;
}

}  // namespace colonnade
