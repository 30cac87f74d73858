#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/resources.h"
#include "cells/wide_table.h"
#include "mirror/mirror_keeper.h"
#include "tables/catalog/catalog_change.h"
#include "tables/managed/managed_table.h"

namespace colonnade {

// The one object that each table is used through, made on first use. Not thread-safe, though the
// objects are.
class OpenTables {
 public:
  // `own_store` keeps the mirrors, and is `store` unless that has peers. `storage` is then a URL.
  OpenTables(Store& store, Store& own_store, const std::filesystem::path& folder,
             const std::string& storage, Resources& resources);

  // Clears away what a crash left in this process's own store and folders. Call it first.
  void Sweep(const Catalog& catalog);

  // These throw kNotFound if the table is no longer in `catalog`.
  std::shared_ptr<WideTable> Wide(const Catalog& catalog, const TableName& name);
  std::shared_ptr<Mirror> MirrorOf(const Catalog& catalog, const SqlTable& table);
  std::shared_ptr<ManagedTable> Managed(const Catalog& catalog, const SqlTable& table);

  // Tables that are not in the catalog yet. Their data goes with their last reference, unless they
  // are adopted first.
  std::shared_ptr<WideTable> NewWide(TableSchema schema);
  std::shared_ptr<ManagedTable> NewManaged(std::shared_ptr<const SqlTable> table);
  void Adopt(const std::shared_ptr<WideTable>& table);
  void Adopt(const std::shared_ptr<ManagedTable>& table);

  // The data that a change to the catalog leaves without a use.
  struct Leftovers {
    std::vector<std::shared_ptr<WideTable>> wide_tables;
    std::set<TableId> managed_tables;
  };
  // Call the first before the change is committed, and the second after. The first also removes
  // the mirrors that the change outdates. The second cannot fail.
  Leftovers FindLeftovers(const CatalogChange& change);
  void Discard(const Leftovers& leftovers);
  // In place of both, for a change that a peer has committed.
  void Follow(const CatalogChange& change);
  void RemoveMirror(const SqlTable& table);

  SegmentFolder& folder() { return folder_; }
  MirrorKeeper& mirrors() { return mirrors_; }
  std::mutex& publish_mutex() { return publish_mutex_; }

 private:
  void OpenMirrors(const Catalog& catalog, const TableName& name,
                   const std::shared_ptr<WideTable>& source);

  SegmentFolder& mirror_folder() { return own_folder_ ? *own_folder_ : folder_; }
  TableId MirrorIdOf(const SqlTable& table) const;

  Store& store_;
  Store& own_store_;
  Resources& resources_;
  SegmentFolder folder_;
  std::optional<SegmentFolder> own_folder_;  // With peers.
  std::mutex publish_mutex_;
  std::map<SpaceId, std::shared_ptr<WideTable>> wide_;  // By log space, which no two share.
  std::map<TableId, std::shared_ptr<ManagedTable>> managed_;
  MirrorKeeper mirrors_;
};

}  // namespace colonnade
