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

bool Holds(const Catalog& catalog, const SqlTable& table) {
  const auto found = catalog.sql_tables().find(table.name);
  return found != catalog.sql_tables().end() && found->second->id == table.id;
}

void RequireHeld(const Catalog& catalog, const SqlTable& table) {
  if (!Holds(catalog, table)) Fail(ErrorCode::kNotFound, "Table `{}` was dropped", table.name.name);
}

}  // namespace

OpenTables::OpenTables(const Catalog& catalog, Store& store,
                       const std::filesystem::path& segment_folder, Resources& resources)
    : store_(store), resources_(resources), folder_(segment_folder, store) {
  std::set<SpaceId> spaces;
  for (const auto& [name, schema] : catalog.wide_tables()) {
    std::ranges::copy(SpacesOf(*schema), std::inserter(spaces, spaces.end()));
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
  const auto entry = catalog.wide_tables().find(name);
  if (entry == catalog.wide_tables().end()) {
    Fail(ErrorCode::kNotFound, "There is no wide table `{}`", WideTableLabel(name));
  }
  const SpaceId id = entry->second->log_space;
  if (!wide_.contains(id)) {
    Adopt(NewWide(*entry->second));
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
  RequireHeld(catalog, table);
  if (std::shared_ptr<Mirror> mirror = mirrors_.Find(table.id)) return mirror;
  const TableName& name = table.mapping.value().wide_table;
  OpenMirrors(catalog, name, Wide(catalog, name));
  return mirrors_.Find(table.id);
}

std::shared_ptr<ManagedTable> OpenTables::Managed(const Catalog& catalog,
                                                  const std::shared_ptr<const SqlTable>& table) {
  RequireHeld(catalog, *table);
  if (!managed_.contains(table->id)) Adopt(NewManaged(table));
  return managed_[table->id];
}

void OpenTables::Discard(const Catalog& before, const Catalog& after) {
  for (const auto& [name, schema] : before.wide_tables()) {
    if (after.wide_tables().contains(name)) continue;
    SetInCatalog(Wide(before, name), false);
    wide_.erase(schema->log_space);
  }
  for (const auto& [name, table] : before.sql_tables()) {
    const auto& mapping = table->mapping;
    const bool lost_source = mapping && before.wide_tables().contains(mapping->wide_table) &&
                             !after.wide_tables().contains(mapping->wide_table);
    if (Holds(after, *table) && !lost_source) continue;
    if (const auto open = managed_.extract(table->id)) {
      open.mapped()->Retire();
    } else if (mapping && before.wide_tables().contains(mapping->wide_table)) {
      // Opening it first lets the keeper see whether the log is still wanted.
      if (!lost_source) MirrorOf(before, *table);
      mirrors_.Remove(table->id);
    }
    Manifest(store_, folder_, table->id).Erase();
  }
}

}  // namespace colonnade
