// Each thing in the store is given a later version than its own. It must be refused, and stay
// as it was. tests/formats does the same for the files.

#include <nlohmann/json.hpp>

#include "base/file.h"
#include "columns/format.h"
#include "maintenance/backup/backup.h"
#include "maintenance/maintained.h"
#include "store/rocks_store.h"
#include "tablespace/versions/tablespaces.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

class NewerFormat : public Maintained {
 protected:
  void SetUp() override {
    Maintained::SetUp();
    db.Rows("DROP TABLE m");
    db.Rows("CREATE TABLE large AS SELECT repeat('long ', 20000) AS words");
    db.database().tablespaces().KeepVersions(3);
  }

  // Edits the first entry whose key starts so.
  void Edit(SpaceId space, const std::string& prefix,
            const std::function<void(std::string&)>& edit) {
    const Entries entries = EntriesIn(store(), space);
    const auto entry = entries.lower_bound(prefix);
    ASSERT_TRUE(entry != entries.end() && entry->first.starts_with(prefix));
    std::string value = entry->second;
    edit(value);
    Plant(store(), space, entry->first, value);
  }

  Entries Segments() {
    Entries files;
    for (const fs::path& file : fs::directory_iterator(db.folder() / "segments")) {
      files[file] = MappedFile(file).bytes();
    }
    return files;
  }

  static void ExpectRefusal(const std::function<void()>& use) {
    EXPECT_THAT(use, testing::ThrowsMessage<Error>(testing::HasSubstr("Use a newer Colonnade")));
  }

  void ExpectRefusedAndUnchanged() {
    const Entries root = EntriesIn(store(), Store::kRootSpace);
    const std::vector<SpaceId> spaces = store().ListSpaces();
    const Entries segments = Segments();
    for (const char* sql : {"SELECT * FROM large", "INSERT INTO large VALUES ('more')"}) {
      ExpectRefusal([&] {
        db.Open();
        db.Rows(sql);
      });
    }
    ExpectRefusal([&] {
      const TempDir backups;
      db.Open();
      BackUp(db.database(), backups.path(), std::nullopt, never);
    });
    db.Close();
    EXPECT_TRUE(Segments() == segments);
    const TempDir scratch;
    Resources resources(1, size_t{64} << 20, scratch.path());
    const auto reopened = OpenRocksStore(db.folder() / "store", resources);
    EXPECT_EQ(EntriesIn(*reopened, Store::kRootSpace), root);
    EXPECT_EQ(reopened->ListSpaces(), spaces);
  }
};

TEST_F(NewerFormat, Store) {
  Edit(0, "format", [](std::string& version) { ++version.back(); });
  const Entries segments = Segments();
  ExpectRefusal([&] { db.Open(); });
  ExpectRefusal([&] { db.Open(); });
  EXPECT_TRUE(Segments() == segments);
}

TEST_F(NewerFormat, CatalogEntry) {
  Edit(Store::kRootSpace, "W", [](std::string& bytes) {
    nlohmann::json entry = nlohmann::json::from_cbor(bytes);
    entry["version"] = entry["version"].get<int>() + 1;
    bytes.clear();
    nlohmann::json::to_cbor(entry, bytes);
  });
  ExpectRefusedAndUnchanged();
}

TEST_F(NewerFormat, Manifest) {
  Edit(Store::kRootSpace, "h", [](std::string& header) { ++header.front(); });
  ExpectRefusedAndUnchanged();
}

TEST_F(NewerFormat, TablespaceRecord) {
  Edit(Store::kRootSpace, "N", [](std::string& ledger) { ++ledger.front(); });
  ExpectRefusedAndUnchanged();
}

TEST_F(NewerFormat, Segment) {
  auto [path, bytes] = *Segments().begin();
  using segment_format::Trailer;
  ++bytes[bytes.size() - sizeof(Trailer) + offsetof(Trailer, version)];
  fs::remove(path);
  WriteSyncedFile(path, bytes);
  ExpectRefusedAndUnchanged();
}

}  // namespace
}  // namespace colonnade::maintenance
