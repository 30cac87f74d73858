// Puts that do not read their row. Only a store with peers takes any, and the results are the same.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cells/table_copy.h"
#include "cells/test_table.h"
#include "colonnade/table.h"
#include "store/amendments.h"
#include "support/errors.h"

namespace colonnade {
namespace {

using testing::ElementsAre;

constexpr int64_t kMillisecond = 1'000'000;
constexpr size_t kMostAmendments = Amender::kRoom / Amender::kLeastWeight;

class DeferredPuts : public testing::Test {
 protected:
  // With a second column, no put of one cell fills a row.
  DeferredPuts() { db_.Apply(RowMutation{"other"}.Put("f", "q", "").Put("f", "r", "")); }

  void Put(const std::string& value, const std::string& qualifier = "q") {
    db_.now += kMillisecond;
    db_.Apply(RowMutation{"row"}.Put("f", qualifier, value));
  }
  std::vector<std::string> Versions() { return Values(db_.table->Get("row", {.versions = 0})); }
  std::string Head() { return db_.store->Peek(db_.schema.groups[0].head_space, "row"); }

  void ExpectWaiting(size_t puts) {
    const std::string head = Head();
    EXPECT_EQ(AmendedValue::Parse(head).value_or(AmendedValue()).amendments.size(),
              db_.store->peers() ? puts : 0);
  }

  TestTable db_{{.families = {{.name = "f", .max_versions = 2}}}};
};

TEST_F(DeferredPuts, AreBoundedAndKeepTheVersionLimit) {
  Put("0");
  for (size_t put = 1; put < 3 * kMostAmendments; ++put) {
    Put(std::to_string(put));
    ExpectWaiting((put + 1) % (kMostAmendments + 1));
    ASSERT_THAT(Versions(), ElementsAre(std::to_string(put), std::to_string(put - 1)));
    ASSERT_EQ(db_.table->TryGetWhole("row", {}).value().cells.at(0).value, std::to_string(put));
  }
}

TEST_F(DeferredPuts, KeepTheRulesUnderWhichTheyWereMade) {
  for (const char* value : {"a", "b", "c"}) Put(value);
  db_.Alter([](TableSchema& schema) { schema.families[0].max_versions = 5; });
  Put("d");
  ExpectWaiting(4);
  EXPECT_THAT(Versions(), ElementsAre("d", "c", "b"));
  db_.Alter([](TableSchema& schema) { schema.families[0].max_versions = 1; });
  db_.Alter([](TableSchema& schema) { schema.families[0].max_versions = 5; });
  EXPECT_THAT(Versions(), ElementsAre("d"));
}

TEST_F(DeferredPuts, AreSeenByWritesThatRead) {
  Put("a");
  EXPECT_EQ(db_.table->Append("row", {"f", "q"}, "b"), "ab");
  ExpectWaiting(0);
  Put("c");
  const RowMutation change = RowMutation{"row"}.Put("f", "q", "d");
  EXPECT_FALSE(db_.table->CheckAndApply({"f", "q", "ab"}, change));
  EXPECT_TRUE(db_.table->CheckAndApply({"f", "q", "c"}, change));
  Put("e");
  db_.Apply(RowMutation{"row"}.Delete(Op::kDeleteRow, "", ""));
  Put("f");
  ExpectWaiting(1);
  EXPECT_THAT(Versions(), ElementsAre("f"));
}

TEST_F(DeferredPuts, AreFoundByALaterIndex) {
  for (const char* value : {"a", "b", "c"}) Put(value);
  db_.Alter([](TableSchema& schema) { schema.families[0].value_index = true; });
  const auto rows_with = [&](const std::string& value) {
    return Drain(db_.table->FindRows({{.family = "f", .prefix = value, .exact = true}})).size();
  };
  EXPECT_EQ(rows_with("a"), 0);
  EXPECT_EQ(rows_with("b"), 1);
  Put("d");
  ExpectWaiting(0);
  EXPECT_EQ(rows_with("b"), 0);
  EXPECT_EQ(rows_with("d"), 1);
}

TEST_F(DeferredPuts, AreEachLogged) {
  db_.table->TrackChanges(true);
  for (const char* value : {"makes the row", "same", "same"}) {
    const Position before = db_.store->TakeSnapshot()->position();
    db_.Apply(RowMutation{"row"}.Put("f", "q", value));
    EXPECT_THAT(Drain(db_.table->ChangedRows(before, *db_.store->TakeSnapshot())),
                ElementsAre("row"));
  }
  ExpectWaiting(3);
}

TEST_F(DeferredPuts, GoOnInACopyOfTheTable) {
  for (const char* value : {"a", "b"}) Put(value);
  db_.schema = CopyTable(*db_.store, db_.resources, db_.schema, *db_.store->TakeSnapshot(), {});
  db_.Restart();
  Put("c");
  EXPECT_THAT(Versions(), ElementsAre("c", "b"));
  db_.now += kMillisecond;
  EXPECT_EQ(db_.table->Append("row", {"f", "q"}, "d"), "cd");
  EXPECT_THAT(Versions(), ElementsAre("cd", "c"));
}

TEST_F(DeferredPuts, LetARowGrowIntoChunks) {
  db_.Alter([](TableSchema& schema) { schema.families[0].max_versions = 0; });
  const std::string value(10'000, 'v');
  for (size_t count = 1; count <= 30; ++count) {
    Put(value);
    ASSERT_LE(Head().size(), 2 * Amender::kRoom);
    ASSERT_EQ(Versions().size(), count);
  }
  ExpectWaiting(0);
}

TEST_F(DeferredPuts, AreAppliedOrExpiredByCompaction) {
  db_.Alter([](TableSchema& schema) { schema.families[0].ttl_seconds = 10; });
  Put("a");
  db_.table->Compact();
  ExpectWaiting(0);
  Put("b");
  EXPECT_THAT(Versions(), ElementsAre("b", "a"));
  db_.now += 11'000 * kMillisecond;
  db_.table->Compact();
  EXPECT_EQ(Head(), "");
}

TEST_F(DeferredPuts, ThatAreDamagedAreReported) {
  const std::string cut_short = AmendedValue{.amendments = {"short"}}.Encode();
  for (const std::string& head : {cut_short, cut_short.substr(0, 4)}) {
    WriteBatch batch;
    batch.Put(db_.schema.groups[0].head_space, "row", head);
    db_.store->Commit(batch);
    EXPECT_EQ(ErrorOf([&] { Versions(); }), ErrorCode::kDamaged);
  }
}

TEST_F(DeferredPuts, OfAPeerWhoseClockIsBehindComeLast) {
  if (db_.store->peers() == nullptr) GTEST_SKIP() << "It needs a cluster";
  Resources slow(1, size_t{64} << 20, db_.scratch.path(),
                 [start = db_.now.load()] { return start; });
  const std::string url = TestClusterUrl(db_.folder).value();
  const auto store = OpenMongoStore(url.substr(0, url.find('?')), nullptr, slow).store;
  WideTable peer(*store, slow, db_.schema);
  for (int round = 0; round < 3; ++round) {
    Put("early");
    const RowMutation late = RowMutation{"row"}.Put("f", "q", "late");
    peer.Apply({&late, 1});
    EXPECT_EQ(Versions().at(0), "late");
  }
}

}  // namespace
}  // namespace colonnade
