#include "tablespace/versions/tablespaces.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/clock.h"
#include "base/error.h"
#include "tables/attached_database.h"
#include "tables/warehouse.h"

namespace colonnade::tablespace {
namespace {

constexpr int kSecondsBits = 32;

[[noreturn]] void FailWithoutTablespace(std::string_view name) {
  Fail(ErrorCode::kNotFound, "There is no tablespace '{}'", name);
}

std::shared_ptr<const AttachedDatabase> ForHiveQl(const OpenVersionPtr& served, Store& store) {
  const VersionRecord& record = served->record();
  auto database = std::make_shared<AttachedDatabase>();
  database->comment = fmt::format("A tablespace, at version {}", record.number);
  for (const TableSchema& schema : record.tables) {
    SqlTable table{.id = static_cast<uint64_t>(store.ReserveTime(1)),
                   .name = {record.tablespace, absl::AsciiStrToLower(schema.name)},
                   .attached = true,
                   .properties = {{"tablespace.version", fmt::to_string(record.number)}}};
    for (const ColumnSchema& column : schema.columns) {
      table.columns.push_back({absl::AsciiStrToLower(column.name), column.type()});
    }
    database->tables.push_back(std::make_shared<const SqlTable>(std::move(table)));
  }
  database->read = [served](size_t table) {
    struct Rows {
      OpenVersionPtr version;
      TableData data;
    };
    const auto rows =
        std::make_shared<const Rows>(served, WholeTable(served->reader().partitions(), table));
    return std::shared_ptr<const TableData>(rows, &rows->data);
  };
  return database;
}

bool IsNamedAsVersion(std::string_view folder) {
  VersionNumber number = 0;
  const size_t dash = folder.find('-');
  return dash != std::string_view::npos && absl::SimpleAtoi(folder.substr(0, dash), &number) &&
         number >> kSecondsBits != 0;
}

}  // namespace

Tablespaces::Tablespaces(Warehouse& warehouse, const std::filesystem::path& database_folder)
    : warehouse_(warehouse), folder_(std::filesystem::absolute(database_folder) / "tablespaces") {
  Records records = ReadRecords(warehouse.store());
  ledger_ = records.ledger;
  Entries entries;
  for (VersionRecord& record : records.versions) {
    const auto folder = std::make_shared<VersionFolder>(FolderOf(record));
    folder->set_kept(true);
    const auto version = std::make_shared<const Version>(std::move(record), folder);
    const VersionRecord& stored = version->record;
    Entry& entry = entries[stored.tablespace];
    entry.versions[stored.number] = version;
    if (records.served[stored.tablespace] == stored.number) {
      entry.served = std::make_shared<const OpenVersion>(version);
    }
  }
  RemoveStrayFolders(entries);
  Install(std::move(entries));
}

void Tablespaces::RemoveStrayFolders(const Entries& entries) const {
  std::set<std::filesystem::path> recorded;
  for (const auto& [name, entry] : entries) {
    for (const auto& [number, version] : entry.versions) recorded.insert(version->folder->path());
  }
  std::error_code ignored;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder_, ignored)) {
    if (IsNamedAsVersion(path.filename().native()) && !recorded.contains(path)) {
      std::filesystem::remove_all(path, ignored);
    }
  }
}

std::filesystem::path Tablespaces::FolderOf(const VersionRecord& version) const {
  return folder_ / fmt::format("{}-{}", version.number, version.tablespace);
}

OpenVersionPtr Tablespaces::Find(std::string_view name, const Access& access) const {
  access.Require(Right::kRead, name);
  const std::shared_lock lock(mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.served;
}

OpenVersionPtr Tablespaces::Require(std::string_view name, const Access& access) const {
  OpenVersionPtr served = Find(name, access);
  if (!served) FailWithoutTablespace(name);
  return served;
}

std::vector<VersionPtr> Tablespaces::Served(const Access& access) const {
  std::vector<VersionPtr> served;
  const std::shared_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (access.Allows(Right::kRead, name)) served.push_back(entry.served->version());
  }
  return served;
}

std::vector<VersionPtr> Tablespaces::VersionsOf(std::string_view name, const Access& access) const {
  access.Require(Right::kRead, name);
  std::vector<VersionPtr> versions;
  const std::shared_lock lock(mutex_);
  if (const auto found = entries_.find(name); found != entries_.end()) {
    for (const auto& [number, version] : found->second.versions) versions.push_back(version);
  }
  return versions;
}

const Tablespaces::Entry& Tablespaces::RequireEntry(const std::string& name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) FailWithoutTablespace(name);
  return found->second;
}

std::vector<VersionPtr> Tablespaces::Rollback(std::span<const Switch> switches,
                                              const Access& access) {
  if (switches.empty()) Fail(ErrorCode::kInvalid, "A rollback must name a tablespace");
  const std::scoped_lock lock(change_mutex_);
  Entries changed;
  std::vector<VersionPtr> served;
  for (const auto& [name, number] : switches) {
    access.Require(Right::kAdmin, name);
    const auto [place, is_new] = changed.emplace(name, RequireEntry(name));
    if (!is_new) Fail(ErrorCode::kInvalid, "The rollback names '{}' twice", name);
    Entry& entry = place->second;
    auto wanted = entry.versions.find(number.value_or(entry.served->record().number));
    if (wanted == entry.versions.end()) {
      Fail(ErrorCode::kNotFound, "Tablespace '{}' has no version {}", name, *number);
    }
    if (!number && wanted == entry.versions.begin()) {
      Fail(ErrorCode::kNotFound, "Tablespace '{}' has no version before {}", name, wanted->first);
    }
    if (!number) --wanted;
    entry.served = std::make_shared<const OpenVersion>(wanted->second);
    entry.served->reader();
    served.push_back(wanted->second);
  }
  Commit(std::move(changed));
  return served;
}

void Tablespaces::Drop(const std::string& name, const Access& access) {
  access.Require(Right::kAdmin, name);
  const std::scoped_lock lock(change_mutex_);
  Commit({{name, Entry{.versions = RequireEntry(name).versions}}});
}

void Tablespaces::KeepVersions(size_t count) {
  const std::scoped_lock lock(change_mutex_);
  if (std::exchange(ledger_.kept_versions, count) != count) Commit({});
}

size_t Tablespaces::Prune(const Access& access) {
  const std::scoped_lock lock(change_mutex_);
  Entries changed = entries_;
  std::erase_if(changed, [&](const auto& one) { return !access.Allows(Right::kAdmin, one.first); });
  if (changed.empty()) access.Require(Right::kAdmin, kAllDatabases);
  return Commit(std::move(changed));
}

VersionNumber Tablespaces::NewVersionNumber() {
  const std::scoped_lock lock(change_mutex_);
  ++ledger_.deploys;
  Commit({});
  return (ledger_.deploys << kSecondsBits) + SystemNanos() / 1'000'000'000;
}

void Tablespaces::Publish(std::span<const OpenVersionPtr> versions) {
  const std::scoped_lock lock(change_mutex_);
  Entries changed;
  for (const OpenVersionPtr& added : versions) {
    const VersionRecord& record = added->record();
    Entry& entry = changed[record.tablespace];
    if (const auto old = entries_.find(record.tablespace); old != entries_.end()) {
      entry = old->second;
    }
    entry.versions[record.number] = added->version();
    entry.served = added;
    added->version()->folder->set_kept(true);
  }
  try {
    Commit(std::move(changed));
  } catch (const Error&) {
    for (const OpenVersionPtr& added : versions) doubtful_.push_back(added->version());
    throw;
  }
}

size_t Tablespaces::Commit(Entries changed) {
  WriteBatch batch;
  PutLedger(ledger_, batch);
  std::vector<VersionPtr> removed;
  for (auto& [name, entry] : changed) {
    History& versions = entry.versions;
    auto excess = std::ssize(versions);
    if (entry.served) {
      const VersionRecord& record = entry.served->record();
      excess = std::distance(versions.begin(), versions.upper_bound(record.number)) -
               static_cast<ptrdiff_t>(ledger_.kept_versions);
      PutVersion(record, batch);
      PutServed(record, batch);
    } else {
      DeleteServed(name, batch);
    }
    for (; excess > 0; --excess) {
      removed.push_back(std::move(versions.extract(versions.begin()).mapped()));
      DeleteVersion(removed.back()->record, batch);
    }
  }
  warehouse_.store().Write(batch);
  for (const VersionPtr& version : removed) version->folder->set_kept(false);
  for (const VersionPtr& version : std::exchange(doubtful_, {})) version->folder->set_kept(false);
  Install(std::move(changed));
  return removed.size();
}

void Tablespaces::Install(Entries changed) {
  std::map<std::string, std::shared_ptr<const AttachedDatabase>> attached;
  for (const auto& [name, entry] : changed) {
    attached[name] = entry.served ? ForHiveQl(entry.served, warehouse_.store()) : nullptr;
  }
  warehouse_.Attach(attached);
  // The old entries go to `changed`, and are closed once the lock is free.
  const std::scoped_lock lock(mutex_);
  for (auto& [name, entry] : changed) {
    std::swap(entries_[name], entry);
    if (!entries_[name].served) entries_.erase(name);
  }
}

}  // namespace colonnade::tablespace
