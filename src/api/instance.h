#pragma once

#include <filesystem>
#include <memory>

#include "base/query_memory.h"
#include "base/resources.h"
#include "colonnade/database.h"
#include "tables/warehouse.h"

namespace colonnade {

class DuckEngine;
class NodeFolder;
class SharedFiles;
namespace tablespace {
class Tablespaces;
}  // namespace tablespace

// Where a server that has `folder` open can be reached.
inline std::filesystem::path ServerSocket(const std::filesystem::path& folder) {
  return folder / "server.sock";
}

// The layers of an open database. Thread-safe. It must outlive its sessions, results and
// tables.
class Instance {
 public:
  // In a server, queries share their memory, and the threads that help them give way to those of
  // puts and gets.
  enum class Use : uint8_t { kEmbedded, kServer };

  // `location` is a folder, which is created on first use, or a cluster's URL. Throws kConflict if
  // another process has that folder open.
  explicit Instance(const std::filesystem::path& location, const DatabaseOptions& options = {},
                    Use use = Use::kEmbedded);
  ~Instance();

  // In a cluster, this node's cache.
  const std::filesystem::path& folder() const { return folder_; }
  // The folder as it was given, or the cluster's URL without credentials and options.
  const std::string& name() const { return name_; }
  SharedFiles& files() { return *files_; }
  Warehouse& warehouse() { return *warehouse_; }
  tablespace::Tablespaces& tablespaces() { return *tablespaces_; }
  Resources& resources() { return *resources_; }
  QueryMemory& query_memory() { return query_memory_; }
  DuckEngine& duck() { return *duck_; }

 private:
  const std::string name_;
  const std::unique_ptr<NodeFolder> node_folder_;  // In a cluster.
  const std::filesystem::path folder_;
  std::unique_ptr<Resources> resources_;
  QueryMemory query_memory_;
  std::unique_ptr<Warehouse> warehouse_;
  std::unique_ptr<tablespace::Tablespaces> tablespaces_;
  std::unique_ptr<SharedFiles> files_;
  std::unique_ptr<DuckEngine> duck_;
};

}  // namespace colonnade
