#include "maintenance/backup/backup.h"

#include <filesystem>

#include "base/checksum.h"
#include "maintenance/backup/backup_folder.h"
#include "maintenance/backup/restore.h"
#include "maintenance/backup/space_copies.h"
#include "maintenance/maintained.h"
#include "support/errors.h"
#include "support/test_store.h"

namespace colonnade::maintenance {
namespace {

namespace fs = std::filesystem;

class BackingUp : public Maintained {
 protected:
  std::unique_ptr<Instance> Restored(int64_t now) {
    const DatabaseOptions options{.clock = [now] { return now; }};
    Restore({.folder = backups.path(), .options = options}, target.path(), never);
    return std::make_unique<Instance>(target.path(), options);
  }

  TempDir backups;
  TempDir target;
};

Lines Ask(Instance& instance, const std::string& sql) {
  SqlSession session(instance);
  return RowsOf(session.Execute(sql));
}

TEST_F(BackingUp, HoldsWhatIsDroppedMeanwhileAndThenLetsItGo) {
  db.Rows("CREATE TABLE large AS SELECT repeat('long ', 20000) AS words");
  const fs::path files = db.folder() / "warehouse" / "e";
  db.Rows(fmt::format("CREATE EXTERNAL TABLE e (n int) LOCATION '{}'", files.string()));
  db.Rows("INSERT INTO e VALUES (1)");
  db.Rows("CREATE TEMPORARY TABLE brief AS SELECT * FROM large");
  db.warehouse().admin().CreateSnapshot(name, "s", never);
  // Their spaces get files of their own, which a drop deletes beneath any snapshot.
  for (const SpaceId space : store().ListSpaces()) store().Compact(space);

  bool dropped = false;
  BackUp(db.database(), backups.path(), std::nullopt, never, [&](auto...) {
    if (std::exchange(dropped, true)) return;
    db.warehouse().admin().DeleteSnapshot("s");
    db.warehouse().DropWideTable(name);
    db.Rows("DROP TABLE large");
    db.Rows("DROP TABLE brief");
    db.Rows("INSERT OVERWRITE TABLE e VALUES (2)");
  });
  ASSERT_TRUE(dropped);
  db.warehouse().Settle(never);
  EXPECT_THAT(store().ListSpaces(), testing::IsEmpty());
  EXPECT_TRUE(fs::is_empty(db.folder() / "segments"));
  EXPECT_TRUE(fs::is_empty(db.folder() / "tmp"));

  const auto copy = Restored(db.nanos);
  EXPECT_EQ(Ask(*copy, "SELECT * FROM m ORDER BY key"), (Lines{"a | one", "b | two"}));
  EXPECT_EQ(Ask(*copy, "SELECT length(words), n FROM large, e"), Lines{"100000 | 1"});
  EXPECT_EQ(Ask(*copy, "SHOW TABLES"), (Lines{"e", "large", "m"}));
  copy->warehouse().admin().CloneSnapshot("s", {"default", "clone"}, never);
  EXPECT_EQ(RowsWithValue(*copy->warehouse().FindWideTable({"default", "clone"}), "two"),
            Lines{"b"});
  EXPECT_THAT(FindingsOf(*copy), testing::IsEmpty());
}

TEST_F(BackingUp, TimeGoesOnUnderAClockThatIsBehind) {
  BackUp(db.database(), backups.path(), std::nullopt, never);
  const auto copy = Restored(db.nanos / 2);
  Ask(*copy, "INSERT INTO m VALUES ('a', 'later')");
  EXPECT_EQ(Ask(*copy, "SELECT q FROM m ORDER BY key"), (Lines{"later", "two"}));
}

TEST_F(BackingUp, CancellingLeavesNoBackupAndNoDatabase) {
  CancelToken cancel;
  const Progress stop = [&](auto...) { cancel.Cancel(); };
  EXPECT_EQ(ErrorOf([&] { BackUp(db.database(), backups.path(), 1, cancel, stop); }),
            ErrorCode::kCancelled);
  EXPECT_THAT(ListBackups(backups.path()), testing::IsEmpty());
  BackUp(db.database(), backups.path(), 1, never);
  cancel.Reset();
  EXPECT_EQ(ErrorOf([&] { Restore({backups.path()}, target.path(), cancel, stop); }),
            ErrorCode::kCancelled);
  EXPECT_TRUE(fs::is_empty(target.path()));
}

TEST(SpaceCopies, ChunksDependOnTheEntriesAlone) {
  TestStore from;
  const std::vector<SpaceId> spaces = {from.store->CreateSpace()};
  WriteBatch batch;
  // More than a chunk holds, among small ones.
  for (int i = 0; i < 20'000; ++i) {
    batch.Put(spaces[0], std::to_string(i), std::string(i == 77 ? 3 << 20 : 1000, 'v'));
  }
  from.store->Write(batch);
  from.store->Compact(spaces[0]);

  const TempDir folder;
  BackupFolder backups(folder.path(), BackupFolder::Use::kWrite);
  const CancelToken never;
  std::vector<SpaceCopy> copies;
  const auto copy = [&](size_t threads) {
    Job job(threads, never, {});
    EXPECT_GE(job.Share(*from.store, spaces[0]).size(), threads == 1 ? 2 : 5);
    copies = CopySpaces(
        *from.store, *from.store->TakeSnapshot(), spaces, [](auto...) { return true; },
        backups.chunks(), job);
    std::set<uint64_t> names;
    for (const ChunkRef& chunk : copies[0].chunks) names.insert(Chunks::ShortName(chunk));
    return names;
  };
  std::set<uint64_t> first = copy(1);
  EXPECT_EQ(copy(3), first);
  Plant(*from.store, spaces[0], "5000 and a half", "new");
  const size_t before = first.size();
  first.merge(copy(2));
  EXPECT_EQ(first.size(), before + 1);

  TestStore to;
  to.store->CreateSpace();
  copies[0].space = to.store->CreateSpace();
  Job job(2, never, {});
  FillSpaces(*to.store, copies, backups.chunks(), job);
  EXPECT_TRUE(EntriesIn(*to.store, copies[0].space) == EntriesIn(*from.store, spaces[0]));
}

TEST(BackupContents, NoFileMayLieOutsideTheDatabase) {
  using enum FileCopy::Kind;
  const auto error_for = [](const std::vector<FileCopy>& inner) {
    Contents contents{.files = {{"warehouse", kFolder}}};
    contents.files.insert(contents.files.end(), inner.begin(), inner.end());
    return ErrorOf([&] { Contents::Decode(contents.Encode(), "it"); });
  };
  EXPECT_EQ(error_for({{"warehouse/a", kFolder}, {"warehouse/a/..b"}}), std::nullopt);
  for (const std::vector<FileCopy>& bad : std::vector<std::vector<FileCopy>>{
           {{"/a"}},
           {{"store", kFolder}},
           {{"warehouse/..", kFolder}},
           {{"warehouse/../a"}},
           {{"warehouse/a", kLink, 0, ".."}, {"warehouse/a/b"}},
           {{"warehouse/a", kLink, 0, "../../b"}, {"warehouse/a"}}}) {
    EXPECT_EQ(error_for(bad), ErrorCode::kDamaged) << bad.back().path;
  }
}

TEST(BackupContents, ANewerFormatIsRefused) {
  std::string bytes;
  AppendVarint(bytes, kBackupFormat + 1);
  AppendRaw(bytes, Checksum(bytes));
  EXPECT_EQ(ErrorOf([&] { Contents::Decode(bytes, "it"); }), ErrorCode::kUnsupported);
}

}  // namespace
}  // namespace colonnade::maintenance
