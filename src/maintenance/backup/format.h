#pragma once

// The backup format, version 1. It holds keys and values rather than a store's own files, so any
// Store can be restored from it. Its version also covers the layout of rows.
//
//   colonnade-backup    "Colonnade backups, format 1". Made first.
//   chunks/AB/ABCD...   a chunk, named by the SHA-256 of its bytes: 0 and those bytes, or 1 and
//                       their LZ4 block
//   backups/NUMBER      a Contents. It is named last, once all its chunks are synced.
//   partial/            in a folder: files that are being written
//   leases/             in S3: the writer's s3::Lease
//
// A space's chunks hold its entries in order, each as a sized key and a sized value. A file's hold
// its bytes. Backups share the chunks that are the same.
//
// A Contents is the format's version, then its fields in order, then the Checksum of all that in 8
// bytes. A number is a varint, and a text or a list starts with its length.

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/write_batch.h"

namespace colonnade::maintenance {

inline constexpr uint64_t kBackupFormat = 1;

// What a database folder has beside its store and its temporary files.
inline constexpr std::array<std::string_view, 2> kImmutableFolders = {"segments", "tablespaces"};
inline constexpr std::string_view kWarehouseFolder = "warehouse";
inline constexpr std::array<std::string_view, 3> kLooseFiles = {kWarehouseFolder, "saved-queries",
                                                                "users.json"};
bool IsBackedUpName(std::string_view name);

struct ChunkRef {
  std::array<uint8_t, 32> hash{};
  uint64_t bytes = 0;
};

struct SpaceCopy {
  SpaceId space = 0;  // As the catalog in the root space's copy calls it.
  std::vector<ChunkRef> chunks;
};

struct FileCopy {
  enum class Kind : uint8_t { kFile, kFolder, kLink };

  std::string path;  // Within the database folder.
  Kind kind = Kind::kFile;
  uint64_t permissions = 0;  // 0 for the usual ones.
  std::string link_target;
  std::vector<ChunkRef> chunks;
};

// One backup. Mirrors, change logs and wide tables' indexes are left out, and are made again.
struct Contents {
  std::string Encode() const;
  // Throws kDamaged or kUnsupported, which speak of `name`.
  static Contents Decode(std::string_view bytes, std::string_view name);

  std::vector<ChunkRef> AllChunks() const;
  // Where a table's or a partition's location lies within the warehouse folder, if it does.
  std::optional<std::filesystem::path> InWarehouse(const std::string& location) const;

  // In nanoseconds. No id or automatic timestamp in the backup is later.
  uint64_t time = 0;
  std::string source;  // The database folder's real path, or the cluster's name.
  // The paths that lead to its warehouse folder, with which its tables' locations may start.
  std::vector<std::string> warehouse_names;
  std::vector<SpaceCopy> spaces;
  std::vector<FileCopy> files;  // A folder comes before what it holds.
};

uint64_t BytesOf(const std::vector<ChunkRef>& chunks);

// Throws kUnsupported for a later format.
void RequireKnownFormat(uint64_t format, std::string_view name);

}  // namespace colonnade::maintenance
