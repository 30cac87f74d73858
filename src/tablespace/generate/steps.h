#pragma once

// Generating in steps, for a job that spreads them over machines. Between RouteRows and Assemble,
// each partition is built by Generate, from its own rows and a map of only its range.
// `options.output` is only worked in.

#include <filesystem>
#include <vector>

#include "tablespace/generate/generate.h"

namespace colonnade::tablespace::generate {

// The ranges that Generate would cut for these inputs.
PartitionMap ChooseRanges(const Descriptor& descriptor, const Options& options,
                          const CancelToken& cancel);

// The shard of each row of the partitioned tables, in the order of their inputs.
std::vector<int> RouteRows(const Descriptor& descriptor, const Options& options,
                           const CancelToken& cancel);

// Moves the map's partitions from `store` into `output/NAME`, which appears as Generate's does.
// Both must be on one file system.
void Assemble(const Descriptor& descriptor, const PartitionMap& map,
              const std::filesystem::path& store, const std::filesystem::path& output);

}  // namespace colonnade::tablespace::generate
