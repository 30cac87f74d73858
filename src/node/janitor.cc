#include "node/janitor.h"

#include <algorithm>
#include <set>

#include "base/coding.h"
#include "s3/objects.h"
#include "tables/catalog/catalog_entries.h"
#include "tables/peer_keys.h"
#include "tables/warehouse_state.h"
#include "tables/wide/expiring_tables.h"
#include "tablespace/versions/version.h"

namespace colonnade {
namespace {

constexpr int64_t kNanosBetweenExpiries = int64_t{3600} * 1'000'000'000;

}  // namespace

void Janitor::Round() {
  Store& store = warehouse_.store();
  store.peers()->Tidy();
  // A restore that is repeated writes objects again that were noted after it was killed.
  const auto no_restore = store.peers()->LatchOf(Janitor::kLatch)->Share();
  const int64_t oldest_pin = store.peers()->OldestPin();
  const Garbage garbage = FindGarbage();
  const int64_t now = store.ReserveTime(1);
  std::erase_if(noted_at_, [&](const auto& noted) { return !garbage.contains(noted.first); });
  for (const auto& [name, remove] : garbage) {
    if (noted_at_.try_emplace(name, now).first->second < oldest_pin) remove();
  }
  ExpireCellsIfDue();
}

Janitor::Garbage Janitor::FindGarbage() const {
  Store& store = warehouse_.store();
  SegmentFolder& folder = warehouse_.state().tables.folder();
  const std::string& storage = warehouse_.storage();
  // First all that there is, less what the later snapshot names.
  const std::vector<SpaceId> spaces = store.ListSpaces();
  std::vector<s3::Object> objects = s3::Connection().List(folder.url());
  std::ranges::move(s3::Connection().List(tablespace::VersionsUrl(storage)),
                    std::back_inserter(objects));
  const std::vector<std::filesystem::path> copies(
      std::filesystem::directory_iterator(folder.path()), {});

  const std::shared_ptr<const Snapshot> snapshot = store.TakeSnapshot();
  const Catalog catalog(store, snapshot.get());
  const std::set<SpaceId> named_spaces = catalog.Spaces();
  std::set<TableId> tables;
  for (const auto& [key, table] : catalog.sql_tables()) tables.insert(table->id);
  Garbage garbage;
  std::set<std::string> named;
  for (const auto& [table, segments] : AllManifests(store, snapshot.get())) {
    if (!tables.contains(table)) {
      garbage[fmt::format("manifest {}", table)] = [&, table] {
        Manifest(store, folder, table).Erase();
      };
      continue;
    }
    for (const SegmentId id : segments) named.insert({folder.UrlOf(id), folder.PathOf(id)});
  }
  for (const auto& version : tablespace::ReadRecords(store, snapshot.get()).versions) {
    for (const auto& [shard, bytes] : version.file_bytes) {
      named.insert(tablespace::PartitionUrl(storage, version, shard));
    }
  }

  for (const SpaceId space : spaces) {
    if (named_spaces.contains(space)) continue;
    garbage[fmt::format("space {}", space)] = [&store, space] { store.DropSpace(space); };
  }
  for (const s3::Object& object : objects) {
    if (named.contains(object.url)) continue;
    garbage[object.url] = [url = object.url] { s3::Connection().Remove(url); };
  }
  for (const std::filesystem::path& copy : copies) {
    if (!named.contains(copy)) garbage[copy] = [copy] { std::filesystem::remove(copy); };
  }
  return garbage;
}

void Janitor::ExpireCellsIfDue() {
  Store& store = warehouse_.store();
  const int64_t now = store.ReserveTime(1);
  std::optional<std::string> last = store.Get(Store::kRootSpace, peer_keys::kExpiry);
  if (last && now < ByteReader(*last).Raw<int64_t>() + kNanosBetweenExpiries) return;
  std::string time;
  AppendRaw(time, now);
  WriteBatch claim;
  claim.Expect(Store::kRootSpace, peer_keys::kExpiry, std::move(last));
  claim.Put(Store::kRootSpace, peer_keys::kExpiry, time);
  if (!store.Write(claim)) return;
  for (const TableName& name : ExpiringTables(warehouse_.state())) {
    if (const auto table = warehouse_.FindWideTable(name)) table->Compact();
  }
}

}  // namespace colonnade
