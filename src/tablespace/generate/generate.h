#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "tablespace/format/partition_map.h"
#include "tablespace/generate/descriptor/descriptor.h"
#include "tablespace/generate/input/losses.h"
#include "tablespace/generate/input/source.h"

namespace colonnade::tablespace::generate {

struct Options {
  std::filesystem::path output;
  // As in DatabaseOptions.
  size_t threads = 0;
  size_t memory_bytes = 0;
  // For HIVE inputs.
  RunQuery run_query;
  // If set, it gives a tablespace's partition map, and nothing is sampled.
  std::function<PartitionMap(const std::string& tablespace)> known_map;
  // As in LoadContext.
  std::function<void(std::string_view stage, std::optional<double> fraction)> progress;
};

struct Report {
  struct Table {
    std::string name;
    uint64_t rows = 0;  // As read, before any hook.
    Losses losses;
  };

  std::filesystem::path folder;
  size_t partitions = 0;
  uint64_t bytes = 0;
  std::vector<Table> tables;
};

// Builds each tablespace as `options.output/NAME`. None appears until all are built. The same
// inputs give the same partitions and rowids, whatever the threads and the memory.
std::vector<Report> Generate(std::span<const Descriptor> descriptors, const Options& options,
                             const CancelToken& cancel);

}  // namespace colonnade::tablespace::generate
