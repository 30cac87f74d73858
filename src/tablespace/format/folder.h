#pragma once

// A generated tablespace is a folder:
//
//   store/SHARD.db    a partition, in the format of directory.h
//   engine            the word `colonnade`
//   init-statements   a JSON list of SQL texts, if there are any
//   partition-map     a PartitionMap as JSON. Written last, so it marks a complete folder.

#include <filesystem>
#include <string>
#include <vector>

#include "tablespace/format/partition_map.h"

namespace colonnade::tablespace {

struct FolderDescription {
  PartitionMap map;
  std::vector<std::string> init_statements;
};

inline std::filesystem::path StoreFolder(const std::filesystem::path& folder) {
  return folder / "store";
}
inline std::filesystem::path PartitionFile(const std::filesystem::path& store, int shard) {
  return store / (std::to_string(shard) + ".db");
}

// Writes the three small files, once the partitions are in place, and syncs the folder and its
// store. Throws kIo.
void WriteDescription(const std::filesystem::path& folder, const FolderDescription& description);

// Throws kNotFound or kInvalid.
FolderDescription ReadDescription(const std::filesystem::path& folder);

// Whether WriteDescription has finished there.
bool IsTablespaceFolder(const std::filesystem::path& folder);

}  // namespace colonnade::tablespace
