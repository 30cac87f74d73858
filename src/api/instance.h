#pragma once

#include <filesystem>
#include <memory>

#include "base/resources.h"
#include "colonnade/database.h"
#include "tables/warehouse.h"

namespace colonnade {

class DuckEngine;

// The layers of an open database folder. Thread-safe. It must outlive its sessions, results and
// tables.
class Instance {
 public:
  // Creates the folder on first use. Throws kConflict if another process has it open.
  explicit Instance(const std::filesystem::path& folder, const DatabaseOptions& options = {});
  ~Instance();

  Warehouse& warehouse() { return *warehouse_; }
  Resources& resources() { return *resources_; }
  DuckEngine& duck() { return *duck_; }

 private:
  std::unique_ptr<Resources> resources_;
  std::unique_ptr<Warehouse> warehouse_;
  std::unique_ptr<DuckEngine> duck_;
};

}  // namespace colonnade
