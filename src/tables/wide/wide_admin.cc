#include "tables/wide/wide_admin.h"

#include <algorithm>
#include <utility>

#include "cells/table_copy.h"
#include "tables/warehouse_state.h"

namespace colonnade {
namespace {

// All these require the turn, and not the mutex.

std::shared_ptr<WideTable> Open(WarehouseState& state, const TableName& name) {
  const std::scoped_lock lock(state.mutex);
  return state.tables.Wide(state.catalog, name);
}

// Puts a table with spaces of its own under `name`, in place of any that is there.
void Replace(WarehouseState& state, const TableName& name, TableSchema schema) {
  const std::shared_ptr<WideTable> table = state.tables.NewWide(std::move(schema));
  state.Change([&](CatalogChange& change) { change.SetWideTable(name, table->schema()); },
               [&](const WriteBatch& batch) {
                 state.store->Commit(batch);
                 state.tables.Adopt(table);
               });
}

void CopySnapshotTo(WarehouseState& state, const TableSnapshot& snapshot, const TableName& name,
                    bool enabled, const CancelToken& cancel) {
  TableSchema copy = CopyTable(*state.store, state.resources, snapshot.schema,
                               *state.store->TakeSnapshot(), cancel);
  copy.enabled = enabled;
  Replace(state, name, std::move(copy));
}

std::map<std::string, std::string> RenamedFamilies(const TableSchema& from, const TableSchema& to) {
  std::map<std::string, std::string> names;
  for (size_t i = 0; i < std::min(from.families.size(), to.families.size()); ++i) {
    if (!to.families[i].dropped && from.families[i].name != to.families[i].name) {
      names[from.families[i].name] = to.families[i].name;
    }
  }
  return names;
}

}  // namespace

void WideAdmin::Alter(const TableName& name, const std::function<void(TableSchema&)>& edit,
                      const CancelToken& cancel) {
  const WarehouseState::ChangeTurn turn(state_);
  const std::shared_ptr<WideTable> table = Open(state_, name);
  TableSchema wanted = table->schema();
  edit(wanted);
  const auto renamed = RenamedFamilies(table->schema(), wanted);

  CatalogChange change(state_.catalog);
  change.RenameMappedFamilies(name, renamed);
  OpenTables::Leftovers leftovers;
  std::unique_lock lock(state_.mutex, std::defer_lock);
  const auto save = [&](const TableSchema& schema, WriteBatch& batch) {
    change.SetWideTable(name, schema);
    state_.AddToBatch(change, batch);
    if (renamed.empty()) return;
    // No query may pair the new names of families with the old mappings.
    lock.lock();
    leftovers = state_.tables.FindLeftovers(change);
  };
  table->Alter(std::move(wanted), save, cancel);
  if (!lock) lock.lock();
  state_.Install(change, leftovers);
}

void WideAdmin::Rename(const TableName& from, const TableName& to) {
  const WarehouseState::ChangeTurn turn(state_);
  state_.Change([&](CatalogChange& change) { change.RenameWideTable(from, to); });
}

void WideAdmin::Truncate(const TableName& name) {
  const WarehouseState::ChangeTurn turn(state_);
  TableSchema schema = WithoutSpaces(state_.catalog.RequireWideTable(name));
  schema.enabled = true;
  Replace(state_, name, std::move(schema));
}

void WideAdmin::SetEnabled(const TableName& name, bool enabled) {
  const WarehouseState::ChangeTurn turn(state_);
  if (state_.catalog.RequireWideTable(name).enabled == enabled) return;
  CatalogChange change(state_.catalog);
  Open(state_, name)->SetEnabled(enabled, [&](const TableSchema& schema, WriteBatch& batch) {
    change.SetWideTable(name, schema);
    state_.AddToBatch(change, batch);
  });
  const std::scoped_lock lock(state_.mutex);
  state_.Install(change, {});
}

void WideAdmin::CreateSnapshot(const TableName& table, const std::string& snapshot,
                               const CancelToken& cancel) {
  const WarehouseState::ChangeTurn turn(state_);
  state_.catalog.RequireFreeSnapshotName(snapshot);
  const std::shared_ptr<WideTable> source = Open(state_, table);
  const std::shared_ptr<const Snapshot> moment = state_.store->TakeSnapshot();
  const TableSnapshot copy = {
      table, moment->now(),
      CopyTable(*state_.store, state_.resources, source->SchemaAt(*moment), *moment, cancel)};
  state_.Change([&](CatalogChange& change) { change.AddSnapshot(snapshot, copy); });
}

std::vector<SnapshotInfo> WideAdmin::ListSnapshots() const {
  const auto lock = state_.Look();
  std::vector<SnapshotInfo> list;
  for (const auto& [name, snapshot] : state_.catalog.snapshots()) {
    list.push_back({name, snapshot->table, snapshot->created_at});
  }
  return list;
}

void WideAdmin::CloneSnapshot(const std::string& snapshot, const TableName& table,
                              const CancelToken& cancel) {
  const WarehouseState::ChangeTurn turn(state_);
  const TableSnapshot& source = state_.catalog.RequireSnapshot(snapshot);
  state_.catalog.RequireFreeWideName(table);
  CopySnapshotTo(state_, source, table, true, cancel);
}

void WideAdmin::RestoreSnapshot(const std::string& snapshot, const CancelToken& cancel) {
  const WarehouseState::ChangeTurn turn(state_);
  const Catalog& catalog = state_.catalog;
  const TableSnapshot& source = catalog.RequireSnapshot(snapshot);
  catalog.RequireDatabase(source.table.database);
  const bool exists = catalog.wide_tables().contains(source.table);
  if (exists && catalog.RequireWideTable(source.table).enabled) {
    Fail(ErrorCode::kInvalid, "Table {} is enabled. Disable it first.",
         WideTableLabel(source.table));
  }
  CopySnapshotTo(state_, source, source.table, !exists, cancel);
}

void WideAdmin::DeleteSnapshot(const std::string& snapshot) {
  const WarehouseState::ChangeTurn turn(state_);
  const std::vector<SpaceId> spaces = SpacesOf(state_.catalog.RequireSnapshot(snapshot).schema);
  state_.Change([&](CatalogChange& change) { change.RemoveSnapshot(snapshot); });
  state_.DropSpaces(spaces);
}

}  // namespace colonnade
