#include "tables/warehouse.h"

#include <algorithm>

#include "base/file.h"
#include "scan/value_ranges.h"
#include "store/rocks_store.h"
#include "tables/managed_writer.h"
#include "tables/mapped_writer.h"
#include "tables/open_tables.h"

namespace colonnade {
namespace {

// Up to this many rows are read from the cells faster than a mirror is brought up to date.
constexpr size_t kMaxKeysReadDirectly = 100;

std::unique_ptr<Store> OpenFolder(const std::filesystem::path& folder, Resources& resources) try {
  namespace fs = std::filesystem;
  if (fs::create_directories(folder)) SyncDirectory(fs::canonical(folder).parent_path());
  // Opening empties the temporary folder, which in a stranger's folder would lose their files.
  if (!fs::exists(folder / "store") && fs::exists(resources.temp_dir)) {
    Fail(ErrorCode::kInvalid, "{} is not a Colonnade database. Name a new or empty folder.",
         folder.string());
  }
  std::unique_ptr<Store> store = OpenRocksStore(folder / "store", resources);
  fs::remove_all(resources.temp_dir);
  fs::create_directory(resources.temp_dir);
  return store;
} catch (const std::filesystem::filesystem_error& error) {
  Fail(ErrorCode::kIo, "Cannot use {} as a database: {}", folder.string(), error.code().message());
}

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

}  // namespace

class Warehouse::Impl {
 public:
  Impl(const std::filesystem::path& folder, Resources& shared)
      : resources(shared),
        store(OpenFolder(folder, shared)),
        catalog(Catalog::Load(*store)),
        tables(catalog, *store, std::filesystem::absolute(folder) / "segments", shared) {}

  // Commits what `edit` does to a copy of the catalog, through `write` if that is given.
  void Change(const std::function<void(Catalog&, WriteBatch&)>& edit,
              const std::function<void(WriteBatch)>& write = nullptr) {
    Catalog next = catalog;
    WriteBatch batch;
    edit(next, batch);
    if (write) {
      write(std::move(batch));
    } else {
      store->Write(batch);
    }
    std::swap(catalog, next);
    tables.Discard(next, catalog);
  }

  Resources& resources;
  const std::unique_ptr<Store> store;
  std::mutex mutex;  // Guards the two that follow.
  Catalog catalog;
  OpenTables tables;
};

Warehouse::Warehouse(const std::filesystem::path& folder, Resources& resources)
    : impl_(std::make_unique<Impl>(folder, resources)) {}

Warehouse::~Warehouse() = default;

void Warehouse::CreateDatabase(const std::string& name) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->Change([&](Catalog& catalog, WriteBatch& batch) { catalog.AddDatabase(name, batch); });
}

void Warehouse::DropDatabase(const std::string& name, bool cascade) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->Change(
      [&](Catalog& catalog, WriteBatch& batch) { catalog.RemoveDatabase(name, cascade, batch); });
}

std::vector<std::string> Warehouse::ListDatabases() const {
  const std::scoped_lock lock(impl_->mutex);
  return {impl_->catalog.databases().begin(), impl_->catalog.databases().end()};
}

std::shared_ptr<WideTable> Warehouse::CreateWideTable(const TableName& name, TableSchema schema) {
  const std::scoped_lock lock(impl_->mutex);
  std::shared_ptr<WideTable> table = impl_->tables.NewWide(std::move(schema));
  impl_->Change([&](Catalog& catalog, WriteBatch& batch) {
    catalog.AddWideTable(name, table->schema(), batch);
  });
  impl_->tables.Adopt(table);
  return table;
}

std::shared_ptr<WideTable> Warehouse::FindWideTable(const TableName& name) const {
  const std::scoped_lock lock(impl_->mutex);
  if (!impl_->catalog.wide_tables().contains(name)) return nullptr;
  return impl_->tables.Wide(impl_->catalog, name);
}

void Warehouse::DropWideTable(const TableName& name) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->Change([&](Catalog& catalog, WriteBatch& batch) { catalog.RemoveWideTable(name, batch); });
}

std::vector<std::string> Warehouse::ListWideTables(const std::string& database) const {
  const std::scoped_lock lock(impl_->mutex);
  return impl_->catalog.WideTablesIn(database);
}

std::unique_ptr<TableWriter> Warehouse::CreateTable(SqlTable table, const InsertOptions& options,
                                                    const CancelToken& cancel) {
  Impl& impl = *impl_;
  const std::scoped_lock lock(impl.mutex);
  table.id = static_cast<TableId>(impl.store->ReserveTime(1));
  const auto definition = std::make_shared<const SqlTable>(std::move(table));
  const auto add = [definition](Catalog& catalog, WriteBatch& batch) {
    catalog.AddSqlTable(definition, batch);
  };
  // A rehearsal, so that a name that is taken fails before any row is read.
  WriteBatch unused;
  Catalog rehearsal = impl.catalog;
  add(rehearsal, unused);

  if (!definition->mapping) {
    const auto managed = impl.tables.NewManaged(definition);
    return NewManagedWriter(managed, options, impl.tables.folder(), impl.resources, cancel,
                            [&impl, add, managed](const Partitions& added) {
                              const std::scoped_lock commit_lock(impl.mutex);
                              impl.Change(add, [&](WriteBatch batch) {
                                managed->Commit(added, false, std::move(batch));
                              });
                              impl.tables.Adopt(managed);
                            });
  }
  const TableName wide_name = definition->mapping->wide_table;
  impl.catalog.RequireDatabase(wide_name.database);
  const bool is_new = !impl.catalog.wide_tables().contains(wide_name);
  const auto wide = is_new ? impl.tables.NewWide(SchemaFor(*definition->mapping))
                           : impl.tables.Wide(impl.catalog, wide_name);
  return NewMappedWriter(definition, wide, options, cancel, [&impl, add, is_new, wide, wide_name] {
    const std::scoped_lock commit_lock(impl.mutex);
    impl.Change([&](Catalog& catalog, WriteBatch& batch) {
      if (is_new) catalog.AddWideTable(wide_name, wide->schema(), batch);
      add(catalog, batch);
    });
    if (is_new) impl.tables.Adopt(wide);
  });
}

std::shared_ptr<const SqlTable> Warehouse::FindTable(const TableName& name) const {
  const std::scoped_lock lock(impl_->mutex);
  const auto found = impl_->catalog.sql_tables().find(name);
  return found == impl_->catalog.sql_tables().end() ? nullptr : found->second;
}

void Warehouse::DropTable(const TableName& name) {
  const std::scoped_lock lock(impl_->mutex);
  impl_->Change([&](Catalog& catalog, WriteBatch& batch) { catalog.RemoveSqlTable(name, batch); });
}

std::vector<std::string> Warehouse::ListTables(const std::string& database) const {
  const std::scoped_lock lock(impl_->mutex);
  return impl_->catalog.SqlTablesIn(database);
}

std::vector<std::vector<Value>> Warehouse::ListPartitions(const SqlTable& table) const {
  if (table.partition_columns == 0) return {};
  const std::scoped_lock lock(impl_->mutex);
  return impl_->tables.Managed(impl_->catalog, std::make_shared<const SqlTable>(table))
      ->ListPartitions();
}

std::unique_ptr<TableWriter> Warehouse::Insert(std::shared_ptr<const SqlTable> table,
                                               const InsertOptions& options,
                                               const CancelToken& cancel) {
  const std::scoped_lock lock(impl_->mutex);
  if (table->mapping) {
    auto wide = impl_->tables.MirrorOf(impl_->catalog, *table)->source();
    return NewMappedWriter(std::move(table), std::move(wide), options, cancel, [] {});
  }
  const auto managed = impl_->tables.Managed(impl_->catalog, table);
  return NewManagedWriter(managed, options, impl_->tables.folder(), impl_->resources, cancel,
                          [managed, overwrite = options.overwrite](const Partitions& added) {
                            managed->Commit(added, overwrite);
                          });
}

std::vector<std::shared_ptr<const TableData>> Warehouse::Read(std::span<const TableRead> reads,
                                                              const CancelToken& cancel) {
  struct Source {
    std::shared_ptr<ManagedTable> managed;
    std::shared_ptr<Mirror> mirror;
    std::optional<std::vector<std::string>> keys;
  };
  std::vector<Source> sources(reads.size());
  {
    const std::scoped_lock lock(impl_->mutex);
    for (size_t i = 0; i < reads.size(); ++i) {
      if (reads[i].table->mapping) {
        sources[i].mirror = impl_->tables.MirrorOf(impl_->catalog, *reads[i].table);
      } else {
        sources[i].managed = impl_->tables.Managed(impl_->catalog, reads[i].table);
      }
    }
  }
  // Every reader locks mirrors in the map's order, so none can deadlock.
  std::map<Mirror*, Mirror::Lock> locks;
  for (size_t i = 0; i < reads.size(); ++i) {
    if (!sources[i].mirror) continue;
    sources[i].keys = NamedKeys(reads[i], *sources[i].mirror);
    if (!sources[i].keys) locks[sources[i].mirror.get()];
  }
  for (auto& [mirror, lock] : locks) lock = mirror->LockForRead(cancel);

  std::vector<std::shared_ptr<const TableData>> data(reads.size());
  std::unique_lock publish_lock(impl_->tables.publish_mutex());
  const std::shared_ptr<const Snapshot> snapshot = impl_->store->TakeSnapshot();
  for (size_t i = 0; i < reads.size(); ++i) {
    if (sources[i].managed) data[i] = sources[i].managed->data();
  }
  publish_lock.unlock();

  for (size_t i = 0; i < reads.size(); ++i) {
    const auto& [managed, mirror, keys] = sources[i];
    if (keys) {
      data[i] =
          mirror->ReadKeys(std::vector<std::string_view>(keys->begin(), keys->end()), snapshot);
    } else if (mirror) {
      data[i] = mirror->Read(locks[mirror.get()], snapshot, cancel);
    }
  }
  return data;
}

bool Warehouse::DiscardDamagedMirrors() { return impl_->tables.mirrors().DiscardDamaged(); }

void Warehouse::Settle(const CancelToken& cancel) { impl_->tables.mirrors().Settle(cancel); }

}  // namespace colonnade
