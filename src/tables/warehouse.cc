#include "tables/warehouse.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "scan/value_ranges.h"
#include "tables/managed_writer.h"
#include "tables/mapped_writer.h"
#include "tables/warehouse_state.h"

namespace colonnade {
namespace {

// Up to this many rows are read from the cells faster than a mirror is brought up to date.
constexpr size_t kMaxKeysReadDirectly = 100;

// The row keys that a read is limited to, if it names a few.
std::optional<std::vector<std::string>> NamedKeys(const TableRead& read, const Mirror& mirror) {
  const std::optional<size_t> key = mirror.layout().raw_key_column();
  const auto ranges = key ? RangesOf(read.filter, static_cast<ColumnId>(*key)) : std::nullopt;
  if (!ranges || ranges->size() > kMaxKeysReadDirectly) return std::nullopt;
  std::vector<std::string> keys;
  for (const ValueRange& range : *ranges) {
    if (range.low != range.high || !std::holds_alternative<std::string>(range.low)) return {};
    keys.push_back(std::get<std::string>(range.low));
  }
  return keys;
}

TableSchema SchemaFor(const TableMapping& mapping) {
  TableSchema schema;
  for (const ColumnMapping& column : mapping.columns) {
    if (column.kind == ColumnMapping::Kind::kCell && FindFamily(schema, column.cell.family) == 0) {
      schema.families.push_back({.name = column.cell.family});
    }
  }
  return schema;
}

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

// Has one or the other.
struct Source {
  bool operator==(const Source&) const = default;

  std::shared_ptr<ManagedTable> managed;
  std::shared_ptr<Mirror> mirror;
};

std::vector<Source> SourcesOf(WarehouseState& state, std::span<const TableRead> reads) {
  std::vector<Source> sources(reads.size());
  const std::scoped_lock lock(state.mutex);
  for (size_t i = 0; i < reads.size(); ++i) {
    if (reads[i].table->mapping) {
      sources[i].mirror = state.tables.MirrorOf(state.catalog, *reads[i].table);
    } else {
      sources[i].managed = state.tables.Managed(state.catalog, reads[i].table);
    }
  }
  return sources;
}

std::vector<std::shared_ptr<const TableData>> ReadSources(WarehouseState& state,
                                                          std::span<const TableRead> reads,
                                                          std::span<const Source> sources,
                                                          const CancelToken& cancel,
                                                          std::shared_ptr<const Snapshot>* taken) {
  // Every reader locks mirrors in the map's order, so none can deadlock.
  std::map<Mirror*, Mirror::Lock> locks;
  std::vector<std::optional<std::vector<std::string>>> named_keys(reads.size());
  for (size_t i = 0; i < reads.size(); ++i) {
    if (!sources[i].mirror) continue;
    named_keys[i] = NamedKeys(reads[i], *sources[i].mirror);
    if (!named_keys[i]) locks[sources[i].mirror.get()];
  }
  for (auto& [mirror, lock] : locks) lock = mirror->LockForRead(cancel);

  std::vector<std::shared_ptr<const TableData>> data(reads.size());
  std::unique_lock publish_lock(state.tables.publish_mutex());
  const std::shared_ptr<const Snapshot> snapshot = state.store->TakeSnapshot();
  for (size_t i = 0; i < reads.size(); ++i) {
    if (sources[i].managed) data[i] = sources[i].managed->data();
  }
  publish_lock.unlock();

  for (size_t i = 0; i < reads.size(); ++i) {
    const std::shared_ptr<Mirror>& mirror = sources[i].mirror;
    if (const auto& keys = named_keys[i]) {
      data[i] =
          mirror->ReadKeys(std::vector<std::string_view>(keys->begin(), keys->end()), snapshot);
    } else if (mirror) {
      data[i] = mirror->Read(locks[mirror.get()], snapshot, cancel);
    }
  }
  if (taken != nullptr) *taken = snapshot;
  return data;
}

}  // namespace

Warehouse::Warehouse(const std::filesystem::path& folder, Resources& resources)
    : state_(std::make_unique<WarehouseState>(folder, resources)) {}

Warehouse::~Warehouse() = default;

void Warehouse::CreateDatabase(const std::string& name) {
  const WarehouseState::ChangeLock lock(*state_);
  state_->Change([&](Catalog& catalog, WriteBatch& batch) { catalog.AddDatabase(name, batch); });
}

void Warehouse::DropDatabase(const std::string& name, bool cascade) {
  const WarehouseState::ChangeLock lock(*state_);
  state_->Change(
      [&](Catalog& catalog, WriteBatch& batch) { catalog.RemoveDatabase(name, cascade, batch); });
}

std::vector<std::string> Warehouse::ListDatabases() const {
  const std::scoped_lock lock(state_->mutex);
  return {state_->catalog.databases().begin(), state_->catalog.databases().end()};
}

std::shared_ptr<WideTable> Warehouse::CreateWideTable(const TableName& name, TableSchema schema) {
  const WarehouseState::ChangeLock lock(*state_);
  std::shared_ptr<WideTable> table = state_->tables.NewWide(std::move(schema));
  state_->Change([&](Catalog& catalog, WriteBatch& batch) {
    catalog.AddWideTable(name, table->schema(), batch);
  });
  state_->tables.Adopt(table);
  return table;
}

std::shared_ptr<WideTable> Warehouse::FindWideTable(const TableName& name) const {
  const std::scoped_lock lock(state_->mutex);
  if (!state_->catalog.wide_tables().contains(name)) return nullptr;
  return state_->tables.Wide(state_->catalog, name);
}

void Warehouse::DropWideTable(const TableName& name) {
  const WarehouseState::ChangeLock lock(*state_);
  state_->Change(
      [&](Catalog& catalog, WriteBatch& batch) { catalog.RemoveWideTable(name, batch); });
}

std::vector<std::string> Warehouse::ListWideTables(const std::string& database) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->catalog.WideTablesIn(database);
}

std::optional<TableName> Warehouse::MatchWideTable(const TableName& name) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->catalog.MatchWideTable(name);
}

uint64_t Warehouse::catalog_version() const { return state_->catalog_version; }

std::shared_ptr<const Snapshot> Warehouse::TakeSnapshot() { return state_->store->TakeSnapshot(); }

std::unique_ptr<TableWriter> Warehouse::CreateTable(SqlTable table, const InsertOptions& options,
                                                    const CancelToken& cancel) {
  WarehouseState& state = *state_;
  const std::scoped_lock lock(state.mutex);
  table.id = static_cast<TableId>(state.store->ReserveTime(1));
  const auto definition = std::make_shared<const SqlTable>(std::move(table));
  const auto add = [definition](Catalog& catalog, WriteBatch& batch) {
    catalog.AddSqlTable(definition, batch);
  };
  // A rehearsal, so that a name that is taken fails before any row is read.
  WriteBatch unused;
  Catalog rehearsal = state.catalog;
  add(rehearsal, unused);

  if (!definition->mapping) {
    const auto managed = state.tables.NewManaged(definition);
    return NewManagedWriter(managed, options, state.tables.folder(), state.resources, cancel,
                            [&state, add, managed](const Partitions& added) {
                              const WarehouseState::ChangeLock commit_lock(state);
                              state.Change(add, [&](WriteBatch batch) {
                                managed->Commit(added, false, std::move(batch));
                              });
                              state.tables.Adopt(managed);
                            });
  }
  const TableName wide_name = definition->mapping->wide_table;
  state.catalog.RequireDatabase(wide_name.database);
  const bool is_new = !state.catalog.wide_tables().contains(wide_name);
  const auto wide = is_new ? state.tables.NewWide(SchemaFor(*definition->mapping))
                           : state.tables.Wide(state.catalog, wide_name);
  return NewMappedWriter(definition, wide, options, cancel, [&state, add, is_new, wide, wide_name] {
    const WarehouseState::ChangeLock commit_lock(state);
    state.Change([&](Catalog& catalog, WriteBatch& batch) {
      if (is_new) catalog.AddWideTable(wide_name, wide->schema(), batch);
      add(catalog, batch);
    });
    if (is_new) state.tables.Adopt(wide);
  });
}

std::shared_ptr<const SqlTable> Warehouse::FindTable(const TableName& name) const {
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->catalog.sql_tables().find(name);
  return found == state_->catalog.sql_tables().end() ? nullptr : found->second;
}

void Warehouse::DropTable(const TableName& name) {
  const WarehouseState::ChangeLock lock(*state_);
  state_->Change([&](Catalog& catalog, WriteBatch& batch) { catalog.RemoveSqlTable(name, batch); });
}

std::vector<std::string> Warehouse::ListTables(const std::string& database) const {
  const std::scoped_lock lock(state_->mutex);
  return state_->catalog.SqlTablesIn(database);
}

std::vector<std::vector<Value>> Warehouse::ListPartitions(const SqlTable& table) const {
  if (table.partition_columns == 0) return {};
  const std::scoped_lock lock(state_->mutex);
  return state_->tables.Managed(state_->catalog, std::make_shared<const SqlTable>(table))
      ->ListPartitions();
}

std::unique_ptr<TableWriter> Warehouse::Insert(const std::shared_ptr<const SqlTable>& table,
                                               const InsertOptions& options,
                                               const CancelToken& cancel) {
  const std::scoped_lock lock(state_->mutex);
  if (table->mapping) {
    auto wide = state_->tables.MirrorOf(state_->catalog, *table)->source();
    return NewMappedWriter(WithCellsOf(*state_->catalog.RequireCurrent(*table), *table),
                           std::move(wide), options, cancel, [] {});
  }
  const auto managed = state_->tables.Managed(state_->catalog, table);
  return NewManagedWriter(managed, options, state_->tables.folder(), state_->resources, cancel,
                          [managed, overwrite = options.overwrite](const Partitions& added) {
                            managed->Commit(added, overwrite);
                          });
}

std::vector<std::shared_ptr<const TableData>> Warehouse::Read(
    std::span<const TableRead> reads, const CancelToken& cancel,
    std::shared_ptr<const Snapshot>* taken) {
  // A table that is truncated, restored or remapped meanwhile gets a new mirror, and what the old
  // one says or throws is void.
  std::vector<Source> sources = SourcesOf(*state_, reads);
  const auto sources_changed = [&] {
    const std::vector<Source> used = std::exchange(sources, SourcesOf(*state_, reads));
    return used != sources;
  };
  while (true) {
    std::vector<std::shared_ptr<const TableData>> data;
    try {
      data = ReadSources(*state_, reads, sources, cancel, taken);
    } catch (const Error&) {
      if (sources_changed()) continue;
      throw;
    }
    if (!sources_changed()) return data;
  }
}

bool Warehouse::DiscardDamagedMirrors() { return state_->tables.mirrors().DiscardDamaged(); }

void Warehouse::Settle(const CancelToken& cancel) { state_->tables.mirrors().Settle(cancel); }

}  // namespace colonnade
