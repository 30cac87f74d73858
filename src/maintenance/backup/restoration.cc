#include "maintenance/backup/restoration.h"

#include <map>
#include <mutex>

#include "cells/wide_table.h"
#include "maintenance/backup/space_copies.h"
#include "store/scratch_dir.h"
#include "tables/catalog/catalog_entries.h"
#include "tables/managed/managed_draft.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

// Returns whether it lay in the old warehouse.
bool Relocate(std::string& location, const Contents& contents, const fs::path& warehouse) {
  const std::optional<fs::path> inner = contents.InWarehouse(location);
  if (inner) location = *inner == "." ? warehouse : warehouse / *inner;
  return inner.has_value();
}

void RelocatePartitions(const Restoration& restoration, Store& root,
                        const std::shared_ptr<const SqlTable>& table, const fs::path& warehouse) {
  // A table with a location has no segments.
  const ScratchDir unused(restoration.resources.temp_dir);
  SegmentFolder segments(unused.path(), root);
  std::mutex publish_mutex;
  ManagedDraft draft(std::make_shared<ManagedTable>(table, root, segments, restoration.resources,
                                                    publish_mutex, /*is_new=*/false),
                     *table, restoration.job.cancel());
  bool moved = false;
  for (auto& [values, location] : draft.EditPartitions()) {
    moved |= Relocate(location, restoration.contents, warehouse);
  }
  if (moved) draft.Commit();
}

}  // namespace

void Restoration::Fill(Store& root, Store& cells, const fs::path& warehouse) const {
  // Ids and automatic timestamps go on from the backup's, even if this clock is behind.
  const int64_t behind = static_cast<int64_t>(contents.time) - cells.ReserveTime(1);
  if (behind > 0) cells.ReserveTime(behind);

  std::map<SpaceId, SpaceId> numbers;
  const auto renumber = [&](SpaceId old) {
    SpaceId& space = numbers[old];
    if (space == 0) space = cells.CreateSpace();
    return space;
  };
  std::vector<SpaceCopy> copies;
  for (const SpaceCopy& copy : contents.spaces) {
    if (copy.space == Store::kRootSpace) {
      FillSpaces(root, {&copy, 1}, chunks, job);
    } else {
      copies.push_back({renumber(copy.space), copy.chunks});
    }
  }
  FillSpaces(cells, copies, chunks, job);

  CatalogEntries catalog = ReadEntries(root);
  std::vector<TableSchema> schemas;
  for (auto& [name, schema] : catalog.wide_tables) {
    schema = std::make_shared<TableSchema>(schemas.emplace_back(Renumbered(*schema, renumber)));
  }
  for (auto& [name, copy] : catalog.snapshots) {
    copy = std::make_shared<TableSnapshot>(
        copy->table, copy->created_at, schemas.emplace_back(Renumbered(copy->schema, renumber)));
  }
  for (auto& [key, table] : catalog.sql_tables) {
    if (table->location.empty()) continue;
    auto moved = std::make_shared<SqlTable>(*table);
    Relocate(moved->location, contents, warehouse);
    table = std::move(moved);
    RelocatePartitions(*this, root, table, warehouse);
  }
  WriteBatch batch;
  WriteEntries(catalog, batch);
  root.Write(batch);

  job.Begin("Indexing", 0);
  for (TableSchema& schema : schemas) {
    if (schema.index_space == 0) continue;
    WideTable(cells, resources, std::move(schema)).RebuildIndexes(job.cancel());
  }
}

}  // namespace colonnade::maintenance
