// Warehouse::Read.

#include <algorithm>
#include <utility>

#include "tables/managed/row_id_set.h"
#include "tables/warehouse.h"
#include "tables/warehouse_state.h"
#include "tables/wide/mapping.h"

namespace colonnade {
namespace {

// Has a managed table, a mirror, or a table of an attached database.
struct Source {
  // What is attached never changes, so its rows stay right when it is replaced.
  bool operator==(const Source& other) const {
    return managed == other.managed && mirror == other.mirror;
  }

  std::shared_ptr<ManagedTable> managed;
  std::shared_ptr<Mirror> mirror;
  std::shared_ptr<const AttachedDatabase> attached;
  size_t attached_table = 0;
};

// Another version may have been attached since `table` was found. It will do if its columns match.
Source AttachedSource(const Catalog& catalog, const SqlTable& table) {
  const auto current = catalog.FindAttachedTable(table.name);
  const auto same = [](const SqlColumn& a, const SqlColumn& b) {
    return a.name == b.name && a.type == b.type;
  };
  if (!current || !std::ranges::equal(current->columns, table.columns, same)) {
    Fail(ErrorCode::kConflict, "Tablespace `{}` was changed meanwhile. Run the statement again.",
         table.name.database);
  }
  const auto& database = catalog.attached().at(table.name.database);
  const auto place = std::ranges::find(database->tables, current) - database->tables.begin();
  return {.attached = database, .attached_table = static_cast<size_t>(place)};
}

std::vector<Source> SourcesOf(WarehouseState& state, std::span<const TableRead> reads) {
  std::vector<Source> sources(reads.size());
  const auto lock = state.Look();
  for (size_t i = 0; i < reads.size(); ++i) {
    if (reads[i].table->attached) {
      sources[i] = AttachedSource(state.catalog, *reads[i].table);
    } else if (reads[i].table->mapping) {
      sources[i].mirror = state.tables.MirrorOf(state.catalog, *reads[i].table);
    } else {
      sources[i].managed = state.tables.Managed(state.catalog, *reads[i].table);
    }
  }
  return sources;
}

std::shared_ptr<const TableData> WithRowIds(TableData data, const SqlTable& target) {
  data.types = target.ColumnTypes();
  data.shows_row_ids = true;
  for (size_t i = 0; i < data.parts.size(); ++i) data.parts[i].first_row_id = FirstRowId(i);
  return std::make_shared<const TableData>(std::move(data));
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
    named_keys[i] = NamedKeys(reads[i].filter, sources[i].mirror->layout());
    if (!named_keys[i]) locks[sources[i].mirror.get()];
  }
  for (auto& [mirror, lock] : locks) lock = mirror->LockForRead(cancel);

  std::vector<std::shared_ptr<const TableData>> data(reads.size());
  // With peers, each managed table is read at the snapshot.
  const bool has_peers = state.store->peers() != nullptr;
  std::unique_lock publish_lock(state.tables.publish_mutex(), std::defer_lock);
  if (!has_peers) publish_lock.lock();
  const std::shared_ptr<const Snapshot> snapshot = state.store->TakeSnapshot();
  for (size_t i = 0; i < reads.size(); ++i) {
    if (const auto& managed = sources[i].managed) {
      data[i] = has_peers ? managed->DataAt(*snapshot) : managed->data();
    }
  }
  if (publish_lock) publish_lock.unlock();

  for (size_t i = 0; i < reads.size(); ++i) {
    const std::shared_ptr<Mirror>& mirror = sources[i].mirror;
    if (const auto& keys = named_keys[i]) {
      data[i] =
          mirror->ReadKeys(std::vector<std::string_view>(keys->begin(), keys->end()), snapshot);
    } else if (mirror) {
      data[i] = mirror->Read(locks[mirror.get()], snapshot, cancel);
    } else if (sources[i].attached) {
      data[i] = sources[i].attached->read(sources[i].attached_table);
    }
    if (reads[i].table->shows_row_ids) data[i] = WithRowIds(*data[i], *reads[i].table);
  }
  if (taken != nullptr) *taken = snapshot;
  return data;
}

}  // namespace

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

}  // namespace colonnade
