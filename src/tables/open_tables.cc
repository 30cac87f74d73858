#include "tables/open_tables.h"

#include <algorithm>

#include "base/checksum.h"
#include "base/coding.h"
#include "tables/catalog/catalog_entries.h"
#include "tables/wide/mapping.h"

namespace colonnade {
namespace {

// A wide table's spaces may be dropped only when nobody uses it any more. With peers, the Janitor
// knows when that is.
struct WideTableCloser {
  enum class Standing : uint8_t { kNew, kInCatalog, kDropped };

  void operator()(WideTable* table) const {
    const std::vector<SpaceId> spaces = SpacesOf(table->schema());
    std::default_delete<WideTable>()(table);
    try {
      if (*standing == Standing::kInCatalog || store->peers() != nullptr) return;
      for (const SpaceId space : spaces) store->DropSpace(space);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next open drops them.
    }
  }

  Store* store;
  std::shared_ptr<const void> pin_until_adopted;
  // Shared with the table's reader of schemas.
  std::shared_ptr<std::atomic<Standing>> standing =
      std::make_shared<std::atomic<Standing>>(Standing::kNew);
};

void SetInCatalog(const std::shared_ptr<WideTable>& table, bool in_catalog) {
  WideTableCloser& closer = *std::get_deleter<WideTableCloser>(table);
  using enum WideTableCloser::Standing;
  closer.pin_until_adopted.reset();
  *closer.standing = in_catalog ? kInCatalog : kDropped;
}

// The log space of the wide table that `table` maps once `change` is made, or 0.
SpaceId SourceOf(const CatalogChange& change, const SqlTable& table) {
  const TableSchema* schema = change.FindWideTable(table.mapping.value().wide_table);
  return schema == nullptr ? 0 : schema->log_space;
}

}  // namespace

OpenTables::OpenTables(Store& store, Store& own_store, const std::filesystem::path& folder,
                       const std::string& storage, Resources& resources)
    : store_(store),
      own_store_(own_store),
      resources_(resources),
      folder_(folder / "segments", store, resources.segment_bytes(),
              storage.empty() ? "" : storage + "/segments"),
      mirrors_(store.peers() != nullptr) {
  if (store.peers()) own_folder_.emplace(folder / "mirrors", own_store, resources.segment_bytes());
}

void OpenTables::Sweep(const Catalog& catalog) {
  const std::set<SpaceId> spaces = catalog.Spaces();
  for (const SpaceId space : own_store_.ListSpaces()) {
    if (!spaces.contains(space)) own_store_.DropSpace(space);
  }
  std::set<TableId> tables;
  for (const auto& [name, table] : catalog.sql_tables()) tables.insert(MirrorIdOf(*table));
  Manifest::Sweep(own_store_, mirror_folder(), tables);
}

// A peer may change a mapping while this node is away, and its folder may outlast a cluster.
TableId OpenTables::MirrorIdOf(const SqlTable& table) const {
  if (!store_.peers()) return table.id;
  std::string meaning = fmt::format("{} {}", store_.peers()->identity(), table.id);
  for (const SqlColumn& column : table.columns) {
    AppendSized(meaning, column.name + ' ' + column.type.ToString());
  }
  for (const auto* properties : {&table.properties, &table.serde_properties}) {
    for (const auto& [name, value] : *properties) {
      if (name.starts_with("hbase.")) AppendSized(meaning, name + '=' + value);
    }
  }
  return Checksum(meaning) >> 1;
}

std::shared_ptr<WideTable> OpenTables::NewWide(TableSchema schema) {
  WideTableCloser closer{&store_, store_.peers() ? store_.peers()->Pin() : nullptr};
  CreateSpaces(store_, schema);
  TableSchema dropped = schema;
  dropped.enabled = false;
  ReadSchema read_schema = [&store = store_, dropped,
                            standing = closer.standing](const Snapshot& at) {
    std::optional<TableSchema> stored = ReadWideSchema(store, dropped.log_space, at);
    return !stored && *standing != WideTableCloser::Standing::kNew ? dropped : stored;
  };
  return {new WideTable(store_, resources_, std::move(schema), std::move(read_schema)),
          std::move(closer)};
}

std::shared_ptr<ManagedTable> OpenTables::NewManaged(std::shared_ptr<const SqlTable> table) {
  return std::make_shared<ManagedTable>(std::move(table), store_, folder_, resources_,
                                        publish_mutex_, /*is_new=*/true);
}

void OpenTables::Adopt(const std::shared_ptr<WideTable>& table) {
  SetInCatalog(table, true);
  wide_[table->schema().log_space] = table;
}

void OpenTables::Adopt(const std::shared_ptr<ManagedTable>& table) {
  managed_[table->id()] = table;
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
  for (const auto& table : catalog.MappingsOf(name)) {
    if (mirrors_.Find(table->id)) continue;
    MirrorLayout layout(table->ColumnTypes(), table->mapping->columns, source->schema().time_unit);
    opened[table->id] = std::make_shared<Mirror>(MirrorIdOf(*table), source, std::move(layout),
                                                 own_store_, mirror_folder(), resources_);
  }
  mirrors_.Add(std::move(opened));
}

std::shared_ptr<Mirror> OpenTables::MirrorOf(const Catalog& catalog, const SqlTable& table) {
  const TableName& name = catalog.RequireCurrent(table)->mapping.value().wide_table;
  if (std::shared_ptr<Mirror> mirror = mirrors_.Find(table.id)) return mirror;
  OpenMirrors(catalog, name, Wide(catalog, name));
  return mirrors_.Find(table.id);
}

std::shared_ptr<ManagedTable> OpenTables::Managed(const Catalog& catalog, const SqlTable& table) {
  std::shared_ptr<const SqlTable> current = catalog.RequireCurrent(table);
  if (!managed_.contains(table.id)) {
    Adopt(std::make_shared<ManagedTable>(std::move(current), store_, folder_, resources_,
                                         publish_mutex_, /*is_new=*/false));
  }
  return managed_[table.id];
}

OpenTables::Leftovers OpenTables::FindLeftovers(const CatalogChange& change) {
  const Catalog& before = change.before();
  const CatalogEntries& changed = change.entries();
  Leftovers leftovers;
  std::map<TableId, std::shared_ptr<const SqlTable>> mirrors;
  std::set<SpaceId> kept;
  for (const auto& [name, schema] : changed.wide_tables) {
    if (schema) kept.insert(schema->log_space);
  }
  for (const auto& [name, schema] : changed.wide_tables) {
    const auto old = before.wide_tables().find(name);
    if (old == before.wide_tables().end() || kept.contains(old->second->log_space)) continue;
    leftovers.wide_tables.push_back(Wide(before, name));
    for (const auto& mapped : before.MappingsOf(name)) mirrors[mapped->id] = mapped;
  }

  std::map<TableId, const SqlTable*> successors;
  for (const auto& [key, table] : changed.sql_tables) {
    if (table) successors[table->id] = table.get();
  }
  for (const auto& [key, table] : changed.sql_tables) {
    const std::shared_ptr<const SqlTable> old = before.FindTable(key);
    if (!old) continue;
    const SqlTable* successor = successors[old->id];
    const SpaceId source = old->mapping ? SourceOf(CatalogChange(before), *old) : 0;
    if (successor != nullptr && (!old->mapping || (SameMapping(*old, *successor) &&
                                                   source == SourceOf(change, *successor)))) {
      continue;
    }
    // Opening it first lets the keeper see whether the log is still wanted.
    if (source != 0) MirrorOf(before, *old);
    old->mapping ? void(mirrors[old->id] = old) : void(leftovers.managed_tables.insert(old->id));
  }

  // A table keeps its id when its mapping changes. If its mirror went only after the commit, a
  // crash in between would leave the old columns to be read as the new ones.
  for (const auto& [id, table] : mirrors) RemoveMirror(*table);
  return leftovers;
}

void OpenTables::RemoveMirror(const SqlTable& table) {
  mirrors_.Remove(table.id);
  Manifest(own_store_, mirror_folder(), MirrorIdOf(table)).Erase();
}

void OpenTables::Follow(const CatalogChange& change) {
  for (const auto& [name, schema] : change.entries().wide_tables) {
    if (schema && wide_.contains(schema->log_space)) wide_[schema->log_space]->Refresh();
  }
  Discard({.wide_tables = FindLeftovers(change).wide_tables});
  for (const auto& [key, table] : change.entries().sql_tables) {
    if (const auto old = change.before().FindTable(key)) managed_.erase(old->id);
  }
}

void OpenTables::Discard(const Leftovers& leftovers) {
  for (const TableId id : leftovers.managed_tables) {
    try {
      if (const auto open = managed_.extract(id)) {
        open.mapped()->Retire();
      } else {
        Manifest(store_, folder_, id).Erase();
      }
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next open erases it.
    }
  }
  for (const std::shared_ptr<WideTable>& table : leftovers.wide_tables) {
    SetInCatalog(table, false);
    wide_.erase(table->schema().log_space);
  }
}

}  // namespace colonnade
