// The contract of Store. Only TestStore knows which implementation this is.

#include "store/store.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "support/errors.h"
#include "support/test_store.h"

namespace colonnade {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Optional;

class StoreTest : public testing::Test, protected TestStore {
 protected:
  void Put(SpaceId into, std::string_view key, std::string_view value = "") {
    WriteBatch batch;
    batch.Put(into, key, value);
    batch.RecordChange(log, key);
    store->Write(batch, Durability::kRelaxed);
  }

  void Load(int count) {
    const auto staged = store->Stage();
    staged->AddPart([&](WriteSink& part) {
      for (int i = 0; i < count; ++i) {
        part.Put(space, fmt::format("key{:06}", i), fmt::format("{:x}", i * 0x9e3779b97f4a7c15));
      }
    });
    staged->Commit();
  }

  static std::vector<std::string> Keys(const std::unique_ptr<StoreCursor>& cursor) {
    std::vector<std::string> keys;
    while (const KeyValue* entry = cursor->Next()) keys.emplace_back(entry->key);
    return keys;
  }

  Position Now() { return store->TakeSnapshot()->position(); }

  std::optional<std::set<std::string>> Changes(Position from,
                                               std::shared_ptr<const Snapshot> to = nullptr) {
    if (!to) to = store->TakeSnapshot();
    const auto cursor = store->Changes(log, from, *to);
    if (!cursor) return std::nullopt;
    std::set<std::string> keys;
    while (const auto key = cursor->Next()) keys.emplace(*key);
    return keys;
  }

  const SpaceId space = store->CreateSpace();
  const SpaceId log = store->CreateSpace();
};

TEST_F(StoreTest, ScansStayInTheirRangeAndSpace) {
  for (const char* key : {"b", "", "\xff", "a", "c"}) Put(space, key);
  Put(Store::kRootSpace, "before");
  Put(store->CreateSpace(), "");
  const Store::ScanOptions reverse = {.direction = Direction::kReverse};
  EXPECT_THAT(Keys(store->Scan(space)), ElementsAre("", "a", "b", "c", "\xff"));
  EXPECT_THAT(Keys(store->Scan(space, {"a", "c"})), ElementsAre("a", "b"));
  EXPECT_THAT(Keys(store->Scan(space, {"c", "a"})), IsEmpty());
  EXPECT_THAT(Keys(store->Scan(space, {"a", "c"}, nullptr, reverse)), ElementsAre("b", "a"));
  EXPECT_THAT(Keys(store->Scan(space, {"c", ""}, nullptr, reverse)), ElementsAre("\xff", "c"));

  const auto cursor = store->Scan(space, {"a", "c"});
  EXPECT_EQ(cursor->Seek("bb"), nullptr);
  EXPECT_EQ(cursor->Seek("")->key, "a");
  EXPECT_EQ(cursor->Next()->key, "b");
}

TEST_F(StoreTest, SnapshotsFixTheDataAndTheTime) {
  Put(space, "a", "old");
  Put(space, "c", "kept");
  const auto snapshot = store->TakeSnapshot();
  const int64_t then = now.fetch_add(5);
  Put(space, "a", "new");
  Put(space, "b", "new");
  store->Compact(space);
  EXPECT_EQ(snapshot->now(), then);
  EXPECT_LT(snapshot->position(), Now());
  EXPECT_EQ(store->Get(space, "a", snapshot.get()), "old");
  EXPECT_EQ(store->Get(space, "a"), "new");
  std::vector<std::string> values(3);
  store->MultiGet(space, std::vector<std::string_view>{"a", "b", "c"}, snapshot.get(),
                  [&](size_t index, std::string_view value) { values[index] = value; });
  EXPECT_THAT(values, ElementsAre("old", "", "kept"));
}

TEST_F(StoreTest, AnyBytesAreAKeyAndValuesMayBeLong) {
  std::set<std::string> keys;
  for (const char first : {'\0', '\1', '\2', '$', '\x7f', '\x80', '\xbf', '\xc0', '\xff'}) {
    keys.insert(
        {{first}, {first, '\0'}, {first, '\1'}, {first, '\xff'}, std::string(40'000, first)});
  }
  for (const std::string& key : keys) Put(space, key, key);
  EXPECT_THAT(Keys(store->Scan(space)), testing::ElementsAreArray(keys));

  const std::string value = std::string(17 << 20, 'x') + 'y';
  Put(space, "long", value);
  EXPECT_TRUE(store->Get(space, "long") == value);
  WriteBatch batch;
  batch.Expect(space, "long", value);
  batch.Put(space, "long", "short");
  EXPECT_TRUE(store->Write(batch));
  EXPECT_EQ(store->Get(space, "long"), "short");
}

TEST_F(StoreTest, AConditionGuardsTheWholeBatch) {
  Put(space, "k", "1");
  const auto write_if = [&](std::optional<std::string> value) {
    WriteBatch batch;
    batch.Expect(space, "k", std::move(value));
    batch.Delete(space, "k");
    batch.Put(Store::kRootSpace, "done", "");
    return store->Write(batch);
  };
  EXPECT_FALSE(write_if("2"));
  EXPECT_FALSE(write_if(std::nullopt));
  EXPECT_EQ(store->Get(Store::kRootSpace, "done"), std::nullopt);
  EXPECT_TRUE(write_if("1"));
  EXPECT_TRUE(write_if(std::nullopt));
  EXPECT_EQ(store->Get(Store::kRootSpace, "done"), "");
}

TEST_F(StoreTest, DroppedSpacesGiveBackTheirDiskButNotTheirIds) {
  Load(20'000);
  ASSERT_GT(store->EstimateSize(space).bytes, 100'000);
  store->DropSpace(space);
  store->DropSpace(log);
  EXPECT_LT(store->EstimateSize(space).bytes, 10'000);
  Reopen();
  const SpaceId next = store->CreateSpace();
  EXPECT_GT(next, log);
  EXPECT_THAT(store->ListSpaces(), ElementsAre(next));
}

TEST_F(StoreTest, TimeNeverRunsBackwards) {
  store->TakeSnapshot();  // Reading the time does not use it up.
  const int64_t first = store->ReserveTime(10);
  EXPECT_EQ(first, now);
  Put(space, "k");
  now -= 1000;
  Reopen();
  EXPECT_GE(store->ReserveTime(1), first + 10);
}

TEST_F(StoreTest, ALogListsChangesBetweenPositions) {
  store->StartLog(log);
  const Position start = Now();
  Put(space, "a");
  const Position middle = Now();
  Put(space, "b");
  {
    const auto earlier = store->TakeSnapshot();
    Put(space, "c");
    EXPECT_THAT(Changes(start, earlier), Optional(ElementsAre("a", "b")));
  }
  EXPECT_THAT(Changes(Now()), Optional(IsEmpty()));
  {
    const auto last = store->TakeSnapshot();
    EXPECT_EQ(Changes(last->position() + 1, last), std::nullopt);
  }
  store->TrimLog(log, middle);
  Reopen();
  EXPECT_EQ(Changes(start), std::nullopt);
  EXPECT_THAT(Changes(middle), Optional(ElementsAre("b", "c")));
}

TEST_F(StoreTest, AStoppedLogHoldsAndClaimsNothing) {
  const Position before = Now();
  EXPECT_EQ(Changes(before), std::nullopt);
  store->StartLog(log);
  EXPECT_EQ(Changes(before), std::nullopt);
  Put(space, "a");
  const Position started = Now();
  store->StopLog(log);
  Put(space, "b");
  EXPECT_THAT(Keys(store->Scan(log)), IsEmpty());
  store->StartLog(log);
  EXPECT_EQ(Changes(started), std::nullopt);
  EXPECT_THAT(Changes(Now()), Optional(IsEmpty()));
}

TEST_F(StoreTest, StagedWritesAppearAtOnce) {
  store->StartLog(log);
  Put(space, "gone");
  const Position before = Now();
  const auto staged = store->Stage();
  staged->AddPart([&](WriteSink& part) {
    part.Put(space, "z", "");
    part.RecordChange(log, "z");
  });
  staged->AddPart([&](WriteSink& part) {
    part.Put(space, "a", "");
    part.Delete(space, "gone");
    part.RecordChange(log, "a");
  });
  EXPECT_THAT(Keys(store->Scan(space)), ElementsAre("gone"));
  staged->Commit();
  EXPECT_THAT(Keys(store->Scan(space)), ElementsAre("a", "z"));
  EXPECT_THAT(Changes(before), Optional(ElementsAre("a", "z")));
  EXPECT_THAT(Changes(Now()), Optional(IsEmpty()));

  const Position listed = Now();
  const auto unlisted = store->Stage();
  unlisted->BreakLog(log);
  unlisted->Commit();
  EXPECT_EQ(Changes(listed), std::nullopt);
  EXPECT_THAT(Changes(Now()), Optional(IsEmpty()));
}

TEST_F(StoreTest, PruningWaitsForTheOldestSnapshot) {
  const int64_t expiry = now + 10;
  store->SetPruner(space, [expiry](std::string_view value, int64_t time) {
    return time < expiry ? std::nullopt : std::optional(std::string(value.substr(1)));
  });
  Put(space, "dropped", "x");
  Put(space, "shortened", "xy");
  auto snapshot = store->TakeSnapshot();
  now = expiry;
  store->Compact(space);
  EXPECT_EQ(store->Get(space, "dropped"), "x");
  snapshot.reset();
  store->Compact(space);
  EXPECT_EQ(store->Get(space, "dropped"), std::nullopt);
  EXPECT_EQ(store->Get(space, "shortened"), "y");
}

TEST_F(StoreTest, SplitKeysGiveSimilarShares) {
  EXPECT_THAT(store->SplitKeys(space, 4), IsEmpty());
  Load(40'000);
  EXPECT_NEAR(store->EstimateSize(space).entries, 40'000, 4000);
  EXPECT_EQ(Keys(store->Scan(space)).size(), 40'000);
  const std::vector<std::string> cuts = store->SplitKeys(space, 4);
  ASSERT_EQ(cuts.size(), 3);
  for (size_t i = 0; i < cuts.size(); ++i) {
    EXPECT_NEAR(Keys(store->Scan(space, {"", cuts[i]})).size(), 10'000 * (i + 1), 2000);
  }
}

TEST_F(StoreTest, OnlyAStoreWithPeersOpensTwice) {
  Put(space, "k", "v");
  if (store->peers() == nullptr) {
    EXPECT_EQ(ErrorOf([&] { Open(); }), ErrorCode::kConflict);
  } else {
    EXPECT_EQ(Open()->Get(space, "k"), "v");
  }
}

TEST_F(StoreTest, ANewerFormatIsRefused) {
  Put(0, "format", std::string(8, '\1'));
  EXPECT_EQ(ErrorOf([&] { Reopen(); }), ErrorCode::kUnsupported);
}

}  // namespace
}  // namespace colonnade
