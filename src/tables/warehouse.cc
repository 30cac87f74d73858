#include "tables/warehouse.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "tables/catalog/name_match.h"
#include "tables/managed/indexed_columns.h"
#include "tables/managed/managed_draft.h"
#include "tables/managed/managed_writer.h"
#include "tables/warehouse_state.h"
#include "tables/wide/mapped_writer.h"
#include "tables/wide/mapping.h"

namespace colonnade {
namespace {

// A family may have been renamed since the writer looked the table up.
std::shared_ptr<const SqlTable> WithCellsOf(const SqlTable& current, SqlTable written) {
  std::unordered_map<std::string_view, const ColumnMapping*> by_name;
  for (size_t i = 0; i < current.columns.size(); ++i) {
    by_name[current.columns[i].name] = &current.mapping.value().columns[i];
  }
  for (size_t i = 0; i < written.columns.size(); ++i) {
    written.mapping.value().columns[i] = *by_name.at(written.columns[i].name);
  }
  return std::make_shared<const SqlTable>(std::move(written));
}

void RequireInsertable(const SqlTable& table, const InsertOptions& options) {
  RequireChangeable(table);
  if (!table.mapping && !table.is_managed()) {
    Fail(ErrorCode::kInvalid, "`{}` is {}, so rows cannot be added to it this way", table.name.name,
         table.view ? "a view" : "a table over files");
  }
  if (!options.checks_constraints &&
      std::ranges::any_of(table.constraints, &Constraint::enforced)) {
    Fail(ErrorCode::kUnsupported,
         "Table `{}` has constraints or defaults, which only SQL applies. Load the rows into "
         "another table, and INSERT from that.",
         table.name.name);
  }
}

std::vector<std::string> SortedOnce(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

void RemoveReplaced(const SqlTable* old, CatalogChange& change) {
  if (old == nullptr) return;
  change.before().RequireCurrent(*old);
  change.RemoveSqlTable(SqlTableKey::Of(*old));
}

}  // namespace

Warehouse::Warehouse(const std::filesystem::path& folder, Resources& resources,
                     ClusterStore cluster)
    : state_(std::make_unique<WarehouseState>(folder, resources, std::move(cluster))) {}

Warehouse::~Warehouse() = default;

void Warehouse::CreateDatabase(const std::string& name, const DatabaseInfo& info) {
  const WarehouseState::ChangeTurn turn(*state_);
  state_->Change([&](CatalogChange& change) { change.AddDatabase(name, info); });
}

DatabaseInfo Warehouse::DescribeDatabase(const std::string& name) const {
  const auto lock = state_->Look();
  const Catalog& catalog = state_->catalog;
  if (catalog.IsOnlyAttached(name)) return {.comment = catalog.attached().at(name)->comment};
  return catalog.RequireDatabase(name);
}

void Warehouse::AlterDatabase(const std::string& name,
                              const std::function<void(DatabaseInfo&)>& edit) {
  const WarehouseState::ChangeTurn turn(*state_);
  DatabaseInfo info = state_->catalog.RequireDatabase(name);
  edit(info);
  state_->Change([&](CatalogChange& change) { change.SetDatabase(name, info); });
}

void Warehouse::DropDatabase(const std::string& name, bool cascade) {
  const WarehouseState::ChangeTurn turn(*state_);
  state_->Change([&](CatalogChange& change) { change.RemoveDatabase(name, cascade); });
}

std::vector<std::string> Warehouse::ListDatabases() const {
  const auto lock = state_->Look();
  std::vector<std::string> names;
  for (const auto& [name, info] : state_->catalog.databases()) names.push_back(name);
  for (const auto& [name, tables] : state_->catalog.attached()) names.push_back(name);
  return SortedOnce(std::move(names));
}

std::shared_ptr<WideTable> Warehouse::CreateWideTable(const TableName& name, TableSchema schema) {
  const WarehouseState::ChangeTurn turn(*state_);
  std::shared_ptr<WideTable> table = state_->tables.NewWide(std::move(schema));
  state_->Change([&](CatalogChange& change) { change.AddWideTable(name, table->schema()); },
                 [&](const WriteBatch& batch) {
                   state_->store->Commit(batch);
                   state_->tables.Adopt(table);
                 });
  return table;
}

std::shared_ptr<WideTable> Warehouse::FindWideTable(const TableName& name) const {
  const auto lock = state_->Look();
  if (!state_->catalog.wide_tables().contains(name)) return nullptr;
  return state_->tables.Wide(state_->catalog, name);
}

void Warehouse::DropWideTable(const TableName& name) {
  const WarehouseState::ChangeTurn turn(*state_);
  state_->Change([&](CatalogChange& change) { change.RemoveWideTable(name); });
}

std::vector<std::string> Warehouse::ListWideTables(const std::string& database) const {
  const auto lock = state_->Look();
  if (state_->catalog.IsOnlyAttached(database)) return {};
  return state_->catalog.WideTablesIn(database);
}

std::optional<TableName> Warehouse::MatchWideTable(const TableName& name) const {
  const auto lock = state_->Look();
  return state_->catalog.MatchWideTable(name);
}

uint64_t Warehouse::catalog_version() const {
  state_->Refresh();
  return state_->catalog_version;
}

std::shared_ptr<const Snapshot> Warehouse::TakeSnapshot() { return state_->store->TakeSnapshot(); }

std::unique_ptr<TableWriter> Warehouse::CreateTable(SqlTable table, const InsertOptions& options,
                                                    const CancelToken& cancel, bool replace) {
  IndexedColumns(table);  // Refuses those that it cannot have.
  WarehouseState& state = *state_;
  const auto lock = state.Look();
  // So that a name that is taken fails before any row is read.
  const std::shared_ptr<const SqlTable> old =
      replace ? state.catalog.FindTable(SqlTableKey::Of(table)) : nullptr;
  if (!old) state.catalog.RequireFreeSqlName(SqlTableKey::Of(table));
  table.id = static_cast<TableId>(state.store->NewId());
  const auto definition = std::make_shared<const SqlTable>(std::move(table));

  if (!definition->mapping) {
    const auto commit = [&state, &cancel, definition, old](const WrittenRows& added) {
      const auto managed = state.tables.NewManaged(definition);
      ManagedDraft draft(managed, *definition, cancel);
      draft.Add(added);
      const WarehouseState::ChangeTurn turn(state);
      state.Change(
          [&](CatalogChange& change) {
            RemoveReplaced(old.get(), change);
            change.AddSqlTable(definition);
          },
          [&](WriteBatch batch) {
            draft.Commit(std::move(batch));
            state.tables.Adopt(managed);
          });
    };
    return NewManagedWriter(*definition, options, state.tables.folder(), state.resources, cancel,
                            commit);
  }
  const TableName wide_name = definition->mapping->wide_table;
  state.catalog.RequireDatabase(wide_name.database);
  const bool is_new = !state.catalog.wide_tables().contains(wide_name) ||
                      (old && old->OwnsWideTable() && old->mapping->wide_table == wide_name);
  const auto wide = is_new ? state.tables.NewWide(SchemaFor(*definition->mapping))
                           : state.tables.Wide(state.catalog, wide_name);
  return NewMappedWriter(
      definition, wide, options, cancel, [&state, definition, old, is_new, wide] {
        const WarehouseState::ChangeTurn turn(state);
        state.Change(
            [&](CatalogChange& change) {
              RemoveReplaced(old.get(), change);
              if (is_new) change.AddWideTable(definition->mapping->wide_table, wide->schema());
              change.AddSqlTable(definition);
            },
            [&](const WriteBatch& batch) {
              state.store->Commit(batch);
              if (is_new) state.tables.Adopt(wide);
            });
      });
}

std::shared_ptr<const SqlTable> Warehouse::FindTable(const TableName& name,
                                                     SessionId session) const {
  const auto lock = state_->Look();
  std::shared_ptr<const SqlTable> table = state_->catalog.FindTable({session, name});
  return table || session != 0 ? table : state_->catalog.FindAttachedTable(name);
}

std::shared_ptr<const SqlTable> Warehouse::MatchTable(const TableName& name) const {
  const auto lock = state_->Look();
  const Catalog& catalog = state_->catalog;
  if (auto table = catalog.MatchTable(name)) return table;
  const auto match = MatchIgnoringCase(name.name, catalog.AttachedTablesIn(name.database));
  return match ? catalog.FindAttachedTable({name.database, *match}) : nullptr;
}

void Warehouse::DropTable(const TableName& name, SessionId session) {
  const WarehouseState::ChangeTurn turn(*state_);
  state_->Change([&](CatalogChange& change) { change.RemoveSqlTable({session, name}); });
}

std::vector<std::string> Warehouse::ListTables(const std::string& database,
                                               SessionId session) const {
  const auto lock = state_->Look();
  const Catalog& catalog = state_->catalog;
  std::vector<std::string> names;
  if (!catalog.IsOnlyAttached(database)) names = catalog.SqlTablesIn(database, session);
  if (session != 0) return names;
  std::ranges::move(catalog.AttachedTablesIn(database), std::back_inserter(names));
  return SortedOnce(std::move(names));
}

void Warehouse::Attach(
    const std::map<std::string, std::shared_ptr<const AttachedDatabase>>& databases) {
  // The last holder of a tablespace's version deletes its files, which no lock should wait for.
  std::map<std::string, std::shared_ptr<const AttachedDatabase>> replaced;
  const std::scoped_lock lock(state_->mutex);
  replaced = state_->catalog.attached();
  state_->catalog.Attach(databases);
  ++state_->catalog_version;
}

Store& Warehouse::store() { return *state_->store; }

const std::string& Warehouse::storage() const { return state_->storage; }

void Warehouse::FollowAttached(std::function<void()> refresh) {
  state_->refresh_attached = std::move(refresh);
}

SessionId Warehouse::NewSessionId() { return ++state_->last_session; }

void Warehouse::DropTemporaryTables(SessionId session) {
  {
    const std::scoped_lock lock(state_->mutex);
    const auto first = state_->catalog.sql_tables().lower_bound({session});
    if (first == state_->catalog.sql_tables().end() || first->first.session != session) return;
  }
  const WarehouseState::ChangeTurn turn(*state_);
  state_->Change([&](CatalogChange& change) {
    const auto& tables = change.before().sql_tables();
    for (auto table = tables.lower_bound({session});
         table != tables.end() && table->first.session == session; ++table) {
      change.RemoveSqlTable(table->first);
    }
  });
}

std::vector<PartitionEntry> Warehouse::ListPartitions(const SqlTable& table) const {
  if (table.partition_columns == 0) return {};
  return state_->Managed(table)->ListPartitions();
}

void Warehouse::ChangePartitions(const SqlTable& table, const PartitionChanges& changes,
                                 const CancelToken& cancel) {
  ManagedDraft draft(state_->Managed(table), table, cancel);
  draft.Clear({changes.drop.begin(), changes.drop.end()});
  for (const PartitionValues& values : changes.drop) draft.EditPartitions().erase(values);
  for (const PartitionEntry& entry : changes.add) {
    draft.EditPartitions().try_emplace(entry.values, entry.location);
  }
  draft.Clear({changes.truncate.begin(), changes.truncate.end()});
  draft.Compact({changes.compact.begin(), changes.compact.end()});
  draft.Commit();
}

std::unique_ptr<TableWriter> Warehouse::Insert(const std::shared_ptr<const SqlTable>& table,
                                               const InsertOptions& options,
                                               const CancelToken& cancel) {
  RequireInsertable(*table, options);
  const auto lock = state_->Look();
  if (table->mapping) {
    auto wide = state_->tables.MirrorOf(state_->catalog, *table)->source();
    return NewMappedWriter(WithCellsOf(*state_->catalog.RequireCurrent(*table), *table),
                           std::move(wide), options, cancel, [] {});
  }
  const auto commit = [managed = state_->tables.Managed(state_->catalog, *table), table, &cancel,
                       overwrite = options.overwrite](const WrittenRows& added) {
    ManagedDraft draft(managed, *table, cancel);
    if (overwrite) draft.Clear(added.partitions);
    draft.Add(added);
    draft.Commit();
  };
  return NewManagedWriter(*table, options, state_->tables.folder(), state_->resources, cancel,
                          commit);
}

bool Warehouse::DiscardDamagedMirrors() { return state_->tables.mirrors().DiscardDamaged(); }

void Warehouse::Settle(const CancelToken& cancel) { state_->tables.mirrors().Settle(cancel); }

}  // namespace colonnade
