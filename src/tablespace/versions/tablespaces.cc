#include "tablespace/versions/tablespaces.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/error.h"
#include "tables/peer_keys.h"
#include "tables/warehouse.h"
#include "tablespace/versions/hiveql_view.h"
#include "tablespace/versions/stray_folders.h"
#include "tablespace/versions/version_numbers.h"

namespace colonnade::tablespace {
namespace {

[[noreturn]] void FailWithoutTablespace(std::string_view name) {
  Fail(ErrorCode::kNotFound, "There is no tablespace '{}'", name);
}

}  // namespace

Tablespaces::Tablespaces(Warehouse& warehouse, const std::filesystem::path& database_folder)
    : warehouse_(warehouse),
      folder_(std::filesystem::absolute(database_folder) / "tablespaces"),
      copy_(warehouse.store(), Store::kRootSpace, peer_keys::kTablespaces,
            std::bind_front(&Tablespaces::Follow, this)) {
  copy_.Load();
  RemoveStrayFolders(std::filesystem::file_time_type::max());
  if (copy_.is_shared()) warehouse.FollowAttached([this] { copy_.Refresh(); });
}

Peers* Tablespaces::peers() const { return warehouse_.store().peers(); }

// What is unchanged stays the same object, with its partitions open.
void Tablespaces::Follow(const Snapshot* at) {
  Records records = ReadRecords(warehouse_.store(), at);
  ledger_ = records.ledger;
  Entries before = entries_;
  Entries changed;
  for (const auto& [name, entry] : before) changed[name];
  for (VersionRecord& record : records.versions) {
    Entry& old = before[record.tablespace];
    Entry& entry = changed[record.tablespace];
    const bool is_served = records.served[record.tablespace] == record.number;
    VersionPtr& version = entry.versions[record.number];
    if (const auto known = old.versions.extract(record.number)) {
      version = known.mapped();
    } else {
      const auto folder = std::make_shared<VersionFolder>(FolderOf(record));
      folder->set_kept(true);
      version = std::make_shared<const Version>(std::move(record), folder, warehouse_.storage());
    }
    if (!is_served) continue;
    const bool stays = old.served && old.served->version() == version;
    entry.served = stays ? old.served : std::make_shared<const OpenVersion>(version);
  }
  for (const auto& [name, old] : before) {
    for (const auto& [number, removed] : old.versions) removed->folder->set_kept(false);
  }
  Install(std::move(changed));
}

void Tablespaces::RemoveStrayFolders(std::filesystem::file_time_type made_before) const {
  std::set<std::filesystem::path> recorded;
  std::shared_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    for (const auto& [number, version] : entry.versions) recorded.insert(version->folder->path());
  }
  lock.unlock();
  RemoveUnrecordedVersions(folder_, recorded, made_before);
}

void Tablespaces::RemoveOldStrays() const {
  RemoveStrayFolders(std::filesystem::file_time_type::clock::now() - std::chrono::hours(12));
}

void Tablespaces::Fetch(const VersionRecord& version, int shard) const {
  FetchPartition(warehouse_.storage(), version, shard, FolderOf(version));
}

std::filesystem::path Tablespaces::FolderOf(const VersionRecord& version) const {
  return folder_ / FolderNameOf(version);
}

OpenVersionPtr Tablespaces::Find(std::string_view name, const Access& access) const {
  access.Require(Right::kRead, name);
  copy_.Refresh();
  const std::shared_lock lock(mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second.served;
}

OpenVersionPtr Tablespaces::Require(std::string_view name, const Access& access) const {
  OpenVersionPtr served = Find(name, access);
  if (!served) FailWithoutTablespace(name);
  return served;
}

OpenVersionPtr Tablespaces::Require(std::string_view name, VersionNumber number,
                                    const Access& access) const {
  OpenVersionPtr served = Require(name, access);
  if (served->record().number == number) return served;
  for (const VersionPtr& kept : VersionsOf(name, access)) {
    if (kept->record.number == number) return std::make_shared<const OpenVersion>(kept);
  }
  Fail(ErrorCode::kNotFound, "Tablespace '{}' has no version {}", name, number);
}

std::vector<VersionPtr> Tablespaces::Served(const Access& access) const {
  copy_.Refresh();
  std::vector<VersionPtr> served;
  const std::shared_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (access.Allows(Right::kRead, name)) served.push_back(entry.served->version());
  }
  return served;
}

std::vector<VersionPtr> Tablespaces::VersionsOf(std::string_view name, const Access& access) const {
  access.Require(Right::kRead, name);
  copy_.Refresh();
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
  const Turn turn(*this);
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
    if (!copy_.is_shared()) entry.served->reader();
    served.push_back(wanted->second);
  }
  Commit(std::move(changed));
  return served;
}

void Tablespaces::Drop(const std::string& name, const Access& access) {
  access.Require(Right::kAdmin, name);
  const Turn turn(*this);
  Commit({{name, Entry{.versions = RequireEntry(name).versions}}});
}

void Tablespaces::KeepVersions(size_t count) {
  const Turn turn(*this);
  if (std::exchange(ledger_.kept_versions, count) != count) Commit({});
}

size_t Tablespaces::Prune(const Access& access) {
  const Turn turn(*this);
  Entries changed = entries_;
  std::erase_if(changed, [&](const auto& one) { return !access.Allows(Right::kAdmin, one.first); });
  if (changed.empty()) access.Require(Right::kAdmin, kAllDatabases);
  return Commit(std::move(changed));
}

VersionNumber Tablespaces::NewVersionNumber() {
  const Turn turn(*this);
  ++ledger_.deploys;
  Commit({});
  return NumberOfDeploy(ledger_.deploys);
}

void Tablespaces::Publish(std::span<const OpenVersionPtr> versions) {
  const Turn turn(*this);
  Entries changed;
  for (const OpenVersionPtr& added : versions) {
    const VersionRecord& record = added->record();
    Entry& entry = changed[record.tablespace];
    if (const auto old = entries_.find(record.tablespace); old != entries_.end()) {
      entry = old->second;
    }
    entry.versions[record.number] = added->version();
    // A node of a cluster keeps only the partitions that fall to it.
    entry.served =
        copy_.is_shared() ? std::make_shared<const OpenVersion>(added->version()) : added;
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
  copy_.Stamp(batch);
  warehouse_.store().Commit(batch);
  for (const VersionPtr& version : removed) version->folder->set_kept(false);
  for (const VersionPtr& version : std::exchange(doubtful_, {})) version->folder->set_kept(false);
  Install(std::move(changed));
  copy_.Committed();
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
