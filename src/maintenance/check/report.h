#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace colonnade::maintenance {

struct Finding {
  bool repaired = false;
  // What it concerns, what is wrong, and what was done or can be.
  std::string text;
};

struct CheckReport {
  std::vector<Finding> findings;
  uint64_t wide_tables = 0;  // With their snapshots.
  uint64_t mirrors = 0;
  uint64_t managed_tables = 0;
  uint64_t tablespace_versions = 0;
};

}  // namespace colonnade::maintenance
