#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "api/instance.h"
#include "base/cancel.h"
#include "base/error.h"
#include "base/file.h"
#include "manifest/manifest.h"
#include "tables/catalog/catalog.h"
#include "tablespace/versions/version.h"

namespace colonnade {
struct TableState;
}  // namespace colonnade

namespace colonnade::maintenance {

// All that a database stores at one snapshot. It stays readable while this lives, whatever is
// written, merged or dropped, and the disk of what is dropped comes back afterwards. Immutable.
// Temporary tables are left out.
//
// In a cluster it holds nobody up, and lasts as long as the store keeps a snapshot. Files are read
// from the storage, since a node's copies say nothing of those.
class Moment {
 public:
  // A wide table, or a snapshot of one.
  struct Cells {
    std::string label;              // Such as "wide table `shop:items`".
    std::optional<TableName> name;  // None for a snapshot.
    std::shared_ptr<const TableSchema> schema;
    std::shared_ptr<WideTable> table;  // nullptr for a snapshot, or if it has gone.
    // What decodes its rows. If that is nullptr, `failure` says why.
    std::shared_ptr<const TableState> state;
    std::string failure;
  };

  struct Part {
    ListedSegment listed;
    std::filesystem::path path;              // In a cluster, a URL.
    std::shared_ptr<const MappedFile> file;  // nullptr if it has none, or that is missing.
    uint64_t bytes = 0;                      // Of that file.
  };

  // A SQL table, and its segments or those of its mirror.
  struct Columns {
    std::string label;  // Such as "table `default.sales`".
    std::shared_ptr<const SqlTable> table;
    std::vector<Part> parts;
  };

  // Waits for a change to the catalog that is under way, and holds up others only while it lists
  // the files. Throws kUnsupported if a manifest has a newer format.
  Moment(Instance& instance, const CancelToken& cancel);

  // In a cluster a part has no file until this downloads it, for as long as the result lives.
  Part Fetched(Part part) const;

  // Whether a read's failure tells of what is stored. A cluster may merely be out of reach.
  bool IsFaultOfData(const Error& error) const;

  bool in_cluster() const { return store_.peers() != nullptr; }
  const std::filesystem::path& temp_dir() const { return temp_dir_; }
  Store& store() const { return store_; }
  const Snapshot& snapshot() const { return *snapshot_; }
  const Catalog& catalog() const { return *catalog_; }
  const std::vector<Cells>& cells() const { return cells_; }
  const std::vector<Columns>& columns() const { return columns_; }
  // Every kept version of every tablespace. In a cluster they have no folder.
  const std::vector<tablespace::VersionPtr>& versions() const { return versions_; }

 private:
  // A file that was found missing is nullptr.
  using Files = std::map<SegmentId, std::shared_ptr<const MappedFile>>;

  void HoldFolder(Instance& instance, const CancelToken& cancel);
  void HoldCluster(Instance& instance);
  void ListTables();
  void HoldAllCells(WarehouseState& warehouse);
  // These return false if what the snapshot lists has gone already.
  bool HoldSegments(const SegmentFolder& folder, Files& files);
  bool HoldVersions(const tablespace::Tablespaces& tablespaces);
  void HoldCells(WarehouseState& warehouse, Cells cells);

  Store& store_;
  const std::filesystem::path temp_dir_;
  std::shared_ptr<const void> held_spaces_;
  std::optional<Catalog> catalog_;
  std::vector<Cells> cells_;
  std::vector<Columns> columns_;
  std::vector<tablespace::VersionPtr> versions_;
  std::shared_ptr<const Snapshot> snapshot_;
};

// Absolute.
std::filesystem::path DatabaseFolder(Instance& instance);

}  // namespace colonnade::maintenance
