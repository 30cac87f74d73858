#include "tables/open_tables.h"

#include <algorithm>

namespace colonnade {
namespace {

// A wide table's spaces may be dropped only when nobody uses it any more.
struct WideTableCloser {
  void operator()(WideTable* table) const {
    const std::vector<SpaceId> spaces = SpacesOf(table->schema());
    std::default_delete<WideTable>()(table);
    try {
      if (!in_catalog)
        std::ranges::for_each(spaces, [&](SpaceId space) { store->DropSpace(space); });
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next open drops them.
    }
  }

  Store* store;
  bool in_catalog = false;
};

void SetInCatalog(const std::shared_ptr<WideTable>& table, bool in_catalog) {
  std::get_deleter<WideTableCloser>(table)->in_catalog = in_catalog;
}

// The log space of the wide table that `table` maps, or 0.
SpaceId SourceOf(const Catalog& catalog, const SqlTable& table) {
  if (!table.mapping) return 0;
  const auto found = catalog.wide_tables().find(table.mapping->wide_table);
  return found == catalog.wide_tables().end() ? 0 : found->second->log_space;
}

bool MapSameCells(const SqlTable& a, const SqlTable& b) {
  return !a.mapping || !b.mapping ||
         std::ranges::equal(a.mapping->columns, b.mapping->columns, {}, &ColumnMapping::cell,
                            &ColumnMapping::cell);
}

}  // namespace

OpenTables::OpenTables(const Catalog& catalog, Store& store,
                       const std::filesystem::path& segment_folder, Resources& resources)
    : store_(store), resources_(resources), folder_(segment_folder, store) {
  std::set<SpaceId> spaces;
  for (const auto& [name, schema] : catalog.wide_tables()) {
    std::ranges::copy(SpacesOf(*schema), std::inserter(spaces, spaces.end()));
  }
  for (const auto& [name, snapshot] : catalog.snapshots()) {
    std::ranges::copy(SpacesOf(snapshot->schema), std::inserter(spaces, spaces.end()));
  }
  for (const SpaceId space : store.ListSpaces()) {
    if (!spaces.contains(space)) store.DropSpace(space);
  }
  std::set<TableId> tables;
  for (const auto& [name, table] : catalog.sql_tables()) tables.insert(table->id);
  Manifest::Sweep(store, folder_, tables);
}

std::shared_ptr<WideTable> OpenTables::NewWide(TableSchema schema) {
  CreateSpaces(store_, schema);
  return {new WideTable(store_, resources_, std::move(schema)), WideTableCloser{&store_}};
}

std::shared_ptr<ManagedTable> OpenTables::NewManaged(std::shared_ptr<const SqlTable> table) {
  return std::make_shared<ManagedTable>(std::move(table), store_, folder_, resources_,
                                        publish_mutex_);
}

void OpenTables::Adopt(const std::shared_ptr<WideTable>& table) {
  SetInCatalog(table, true);
  wide_[table->schema().log_space] = table;
}

void OpenTables::Adopt(const std::shared_ptr<ManagedTable>& table) {
  managed_[table->definition().id] = table;
}

std::shared_ptr<WideTable> OpenTables::Wide(const Catalog& catalog, const TableName& name) {
  const TableSchema& schema = catalog.RequireWideTable(name);
  const SpaceId id = schema.log_space;
  if (!wide_.contains(id)) {
    Adopt(NewWide(schema));
    // Its mirrors follow from now on, so that a process that only writes keeps the log short.
    OpenMirrors(catalog, name, wide_[id]);
  }
  return wide_[id];
}

void OpenTables::OpenMirrors(const Catalog& catalog, const TableName& name,
                             const std::shared_ptr<WideTable>& source) {
  std::map<TableId, std::shared_ptr<Mirror>> opened;
  for (const auto& [sql_name, table] : catalog.sql_tables()) {
    if (!table->mapping || table->mapping->wide_table != name || mirrors_.Find(table->id)) continue;
    MirrorLayout layout(table->ColumnTypes(), table->mapping->columns, source->schema().time_unit);
    opened[table->id] =
        std::make_shared<Mirror>(table->id, source, std::move(layout), store_, folder_, resources_);
  }
  mirrors_.Add(std::move(opened));
}

std::shared_ptr<Mirror> OpenTables::MirrorOf(const Catalog& catalog, const SqlTable& table) {
  const TableName& name = catalog.RequireCurrent(table)->mapping.value().wide_table;
  if (std::shared_ptr<Mirror> mirror = mirrors_.Find(table.id)) return mirror;
  OpenMirrors(catalog, name, Wide(catalog, name));
  return mirrors_.Find(table.id);
}

std::shared_ptr<ManagedTable> OpenTables::Managed(const Catalog& catalog,
                                                  const std::shared_ptr<const SqlTable>& table) {
  catalog.RequireCurrent(*table);
  if (!managed_.contains(table->id)) Adopt(NewManaged(table));
  return managed_[table->id];
}

void OpenTables::Discard(const Catalog& before, const Catalog& after) {
  std::set<SpaceId> kept;
  for (const auto& [name, schema] : after.wide_tables()) kept.insert(schema->log_space);
  std::vector<std::shared_ptr<WideTable>> gone;
  for (const auto& [name, schema] : before.wide_tables()) {
    if (!kept.contains(schema->log_space)) gone.push_back(Wide(before, name));
  }

  for (const auto& [name, table] : before.sql_tables()) {
    const SpaceId source = SourceOf(before, *table);
    const bool lost_source = source != 0 && !kept.contains(source);
    const std::shared_ptr<const SqlTable> successor = after.FindCurrent(*table);
    if (successor && !lost_source && MapSameCells(*table, *successor)) continue;
    if (const auto open = managed_.extract(table->id)) {
      open.mapped()->Retire();
    } else if (source != 0) {
      // Opening it first lets the keeper see whether the log is still wanted.
      if (!lost_source) MirrorOf(before, *table);
      mirrors_.Remove(table->id);
    }
    Manifest(store_, folder_, table->id).Erase();
  }

  for (const std::shared_ptr<WideTable>& table : gone) {
    SetInCatalog(table, false);
    wide_.erase(table->schema().log_space);
    // Whoever still holds it must not write to it and be told that all is well.
    table->SetEnabled(false, [](const TableSchema&, WriteBatch&) {});
  }
}

}  // namespace colonnade
