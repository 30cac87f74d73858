#include "maintenance/moment/moment.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "cells/table_state.h"
#include "s3/objects.h"
#include "store/scratch_dir.h"
#include "tables/catalog/catalog_entries.h"
#include "tables/warehouse_state.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade::maintenance {
namespace {

constexpr int kMaxSnapshots = 10'000;
constexpr std::chrono::milliseconds kPauseBetweenSnapshots(1);

std::shared_ptr<const MappedFile> MapIfPresent(const SegmentFolder& folder, SegmentId id) try {
  return std::make_shared<const MappedFile>(folder.PathOf(id));
} catch (const Error& error) {
  if (error.code() != ErrorCode::kNotFound) throw;
  return nullptr;
}

}  // namespace

Moment::Moment(Instance& instance, const CancelToken& cancel)
    : store_(instance.warehouse().store()), temp_dir_(instance.resources().temp_dir) {
  in_cluster() ? HoldCluster(instance) : HoldFolder(instance, cancel);
  std::ranges::sort(columns_, {}, &Columns::label);
}

void Moment::HoldFolder(Instance& instance, const CancelToken& cancel) {
  WarehouseState& warehouse = instance.warehouse().state();
  const WarehouseState::ChangeTurn turn(warehouse);
  held_spaces_ = warehouse.HoldSpaces();
  {
    // A tablespace is attached under this lock alone.
    const std::scoped_lock lock(warehouse.mutex);
    catalog_.emplace(warehouse.catalog);
  }
  ListTables();

  // Writers do not wait for this, so a file may go before it is held. Then a later snapshot is
  // taken, which needs only the few files that are new.
  Files files;
  for (int taken = 1;; ++taken) {
    snapshot_ = store_.TakeSnapshot();
    if (HoldSegments(warehouse.tables.folder(), files) && HoldVersions(instance.tablespaces())) {
      break;
    }
    if (taken == kMaxSnapshots) {
      Fail(ErrorCode::kConflict, "The database's files change too fast to be listed. Try again");
    }
    cancel.ThrowIfCancelled();
    std::this_thread::sleep_for(kPauseBetweenSnapshots);
  }
  HoldAllCells(warehouse);
}

// The snapshot keeps the janitors from all that it names.
void Moment::HoldCluster(Instance& instance) {
  WarehouseState& warehouse = instance.warehouse().state();
  snapshot_ = store_.TakeSnapshot();
  catalog_.emplace(store_, snapshot_.get());
  ListTables();
  {
    // Only this node's own definition has the revision by which it can be opened.
    const auto lock = warehouse.Look();
    const CatalogEntries changed = ChangeBetween(warehouse.catalog.entries(), catalog_->entries());
    for (Columns& columns : columns_) {
      const SqlTableKey key = SqlTableKey::Of(*columns.table);
      if (!changed.sql_tables.contains(key)) columns.table = warehouse.catalog.FindTable(key);
    }
  }
  const SegmentFolder& folder = warehouse.tables.folder();
  std::map<std::string, uint64_t> sizes;
  for (const s3::Object& object : s3::Connection().List(folder.url()))
    sizes[object.url] = object.bytes;
  for (Columns& columns : columns_) {
    for (const ListedSegment& listed : ListedSegments(store_, columns.table->id, *snapshot_)) {
      const std::string url = folder.UrlOf(listed.id);
      columns.parts.push_back({listed, url, nullptr, sizes[url]});
    }
  }
  for (auto& record : tablespace::ReadRecords(store_, snapshot_.get()).versions) {
    versions_.push_back(
        std::make_shared<const tablespace::Version>(std::move(record), nullptr, warehouse.storage));
  }
  HoldAllCells(warehouse);
}

Moment::Part Moment::Fetched(Part part) const {
  if (!in_cluster() || !part.listed.has_file) return part;
  ScratchDir scratch(temp_dir_);
  const std::filesystem::path copy = scratch.NewFileName();
  try {
    s3::Download(part.path, copy);
    part.file = std::make_shared<const MappedFile>(copy);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
  }
  return part;
}

bool Moment::IsFaultOfData(const Error& error) const {
  return error.code() != ErrorCode::kCancelled &&
         !(in_cluster() &&
           (error.code() == ErrorCode::kIo || error.code() == ErrorCode::kConflict));
}

void Moment::ListTables() {
  for (const auto& [key, table] : catalog_->sql_tables()) {
    if (key.session != 0) continue;
    columns_.push_back({fmt::format("table `{}.{}`", key.name.database, key.name.name), table});
  }
}

// After the snapshot, so that the dictionaries have every column that its rows name.
void Moment::HoldAllCells(WarehouseState& warehouse) {
  for (const auto& [name, schema] : catalog_->wide_tables()) {
    HoldCells(warehouse, {fmt::format("wide table `{}`", WideTableLabel(name)), name, schema});
  }
  for (const auto& [name, copy] : catalog_->snapshots()) {
    HoldCells(warehouse, {.label = fmt::format("snapshot `{}`", name),
                          .schema = std::shared_ptr<const TableSchema>(copy, &copy->schema)});
  }
}

bool Moment::HoldSegments(const SegmentFolder& folder, Files& files) {
  for (Columns& columns : columns_) {
    columns.parts.clear();
    bool all_held = true;
    for (const ListedSegment& listed : ListedSegments(store_, columns.table->id, *snapshot_)) {
      Part& part = columns.parts.emplace_back(Part{listed, folder.PathOf(listed.id)});
      if (!listed.has_file) continue;
      // One that was missing before this snapshot listed it is lost.
      const auto [file, is_new] = files.try_emplace(listed.id);
      if (is_new) file->second = MapIfPresent(folder, listed.id);
      part.file = file->second;
      if (part.file) part.bytes = part.file->bytes().size();
      all_held = all_held && (part.file || !is_new);
    }
    if (all_held) continue;
    // A table that changes so often goes first next time.
    std::rotate(columns_.data(), &columns, &columns + 1);
    return false;
  }
  return true;
}

bool Moment::HoldVersions(const tablespace::Tablespaces& tablespaces) {
  versions_.clear();
  for (const auto& record : tablespace::ReadRecords(store_, snapshot_.get()).versions) {
    const auto kept = tablespaces.VersionsOf(record.tablespace, Access());
    const auto version = std::ranges::find(
        kept, record.number, [](const tablespace::VersionPtr& one) { return one->record.number; });
    if (version == kept.end()) return false;
    versions_.push_back(*version);
  }
  return true;
}

void Moment::HoldCells(WarehouseState& warehouse, Cells cells) {
  try {
    if (cells.name) {
      const std::scoped_lock lock(warehouse.mutex);
      // A peer may have dropped or replaced it since.
      const auto now = warehouse.catalog.wide_tables().find(*cells.name);
      if (now != warehouse.catalog.wide_tables().end() &&
          now->second->log_space == cells.schema->log_space) {
        cells.table = warehouse.tables.Wide(warehouse.catalog, *cells.name);
      }
    }
    cells.state = std::make_shared<const TableState>(
        store_, warehouse.resources, *cells.schema,
        std::make_shared<DictionaryKeeper>(store_, *cells.schema));
  } catch (const Error& error) {
    if (!IsFaultOfData(error)) throw;
    cells.failure = error.what();
  }
  cells_.push_back(std::move(cells));
}

std::filesystem::path DatabaseFolder(Instance& instance) {
  return std::filesystem::absolute(instance.resources().temp_dir).lexically_normal().parent_path();
}

}  // namespace colonnade::maintenance
