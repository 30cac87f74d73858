#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "cells/bulk_writer.h"
#include "cells/test_table.h"
#include "support/errors.h"

namespace colonnade {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const TableSchema kOneFamily = {.families = {{.name = "f"}}};

// Adds `count` rows, every `step`th from 0, with the one column f:q.
void AddRows(BulkWriter& writer, int count, int step, std::string_view value) {
  std::vector<std::string> keys;
  for (int i = 0; i < count; ++i) keys.push_back(std::to_string(i * step));
  const std::vector<std::string_view> views(keys.begin(), keys.end());
  const std::vector<std::string_view> values(count, value);
  writer.Add({.keys = views, .columns = {{values}}});
}

void Load(WideTable& table, int count, int step, std::string_view value) {
  const CancelToken cancel;
  BulkWriter writer(table, std::vector<ColumnName>{{"f", "q"}}, cancel);
  AddRows(writer, count, step, value);
  writer.Commit();
}

TEST(WideTable, ADeleteHidesOnlyEarlierWrites) {
  TestTable db(kOneFamily);
  db.Apply(RowMutation{"r"}.Put("f", "a", "old", 5).Delete(Op::kDeleteRow).Put("f", "b", "new", 5));
  EXPECT_THAT(Values(db.table->Get("r")), ElementsAre("new"));
}

TEST(WideTable, APushedOutVersionStaysGone) {
  TestTable db(kOneFamily);
  db.Apply(RowMutation{"r"}.Put("f", "q", "1", 1).Put("f", "q", "2", 2));
  db.Apply(RowMutation{"r"}.Delete(Op::kDeleteVersion, "f", "q"));
  EXPECT_THAT(Values(db.table->Get("r")), IsEmpty());
}

TEST(WideTable, AWholeRowPutKeepsCellsFromTheFuture) {
  TestTable db(kOneFamily);
  db.Apply(RowMutation{"r"}.Put("f", "q", "future", kNow - 1));
  db.Restart();
  db.Apply(RowMutation{"r"}.Put("f", "q", "now"));
  EXPECT_THAT(Values(db.table->Get("r")), ElementsAre("future"));
}

TEST(WideTable, AutomaticTimestampsSurviveAClockSetBack) {
  TestTable db(kOneFamily);
  db.Apply(RowMutation{"r"}.Put("f", "q", "first"));
  const int64_t first = db.now / 1'000'000;
  db.now -= 60'000'000'000;
  db.Restart();
  db.Apply(RowMutation{"r"}.Put("f", "q", "second"));
  EXPECT_THAT(Drain(db.table->Get("r")), ElementsAre(ModelCell{"r", "f", "q", first, "second"}));
}

TEST(WideTable, RawReadsShowMarkersUntilCompaction) {
  TestTable db(kOneFamily);
  db.Apply(RowMutation{"r"}
               .Delete(Op::kDeleteColumn, "f", "q", 3)
               .Delete(Op::kDeleteFamily, "f", "", 2)
               .Delete(Op::kDeleteRow, "", "", 1)
               .Put("f", "q", "v", 4));
  const auto ops = [&] {
    std::vector<Op> seen;
    const auto cursor = db.table->Get("r", {.columns = {{"f", "q"}}, .raw = true});
    while (const Cell* cell = cursor->Next()) seen.push_back(cell->op);
    return seen;
  };
  EXPECT_THAT(ops(), ElementsAre(Op::kDeleteRow, Op::kDeleteFamily, Op::kDeleteColumn, Op::kPut));
  db.table->Compact();
  EXPECT_THAT(ops(), ElementsAre(Op::kPut));
}

TEST(WideTable, CompactionFreesExpiredCellsAndDroppedFamilies) {
  TestTable db({.families = {{.name = "f", .ttl_seconds = 1}, {.name = "g"}}});
  db.Apply(RowMutation{"r"}.Put("f", "q", "v").Put("g", "q", "v"));
  db.Alter([](TableSchema& schema) { schema.families[1].dropped = true; });
  EXPECT_THAT(Values(db.table->Get("r")), ElementsAre("v"));
  db.now += 2'000'000'000;
  db.table->Compact();
  EXPECT_EQ(db.store->Scan(db.schema.groups[0].head_space)->Next(), nullptr);
}

TEST(WideTable, ALargeRowSpillsAndShrinksBack) {
  TestTable db(kOneFamily);
  RowMutation wide = {"r"};
  for (int i = 0; i < 5000; ++i) wide.Put("f", std::to_string(i), std::to_string(-i));
  db.Apply(wide);
  const SpaceId chunks = db.schema.groups[0].chunk_space;
  EXPECT_NE(db.store->Scan(chunks)->Next(), nullptr);
  EXPECT_THAT(Values(db.table->Get("r", {.columns = {{"f", "4321"}}})), ElementsAre("-4321"));
  db.Apply(RowMutation{"r"}.Delete(Op::kDeleteRow).Put("f", "q", "left"));
  EXPECT_EQ(db.store->Scan(chunks)->Next(), nullptr);
  EXPECT_THAT(Values(db.table->Get("r")), ElementsAre("left"));
}

TEST(WideTable, CompactionRemovesALargeRowThatHasExpired) {
  TestTable db({.families = {{.name = "f", .ttl_seconds = 1}}});
  RowMutation wide = {"r"};
  for (int i = 0; i < 5000; ++i) wide.Put("f", std::to_string(i), "v");
  db.Apply(wide);
  db.now += 2'000'000'000;
  db.table->Compact();
  EXPECT_EQ(db.store->Scan(db.schema.groups[0].head_space)->Next(), nullptr);
}

TEST(WideTable, CursorsMarkAndSkipRows) {
  TestTable db(kOneFamily);
  db.Apply(RowMutation{"a"}.Put("f", "1", "").Put("f", "2", "").Put("f", "3", ""));
  db.Apply(RowMutation{"b"}.Put("f", "1", ""));
  const auto cursor = db.table->Scan({});
  EXPECT_TRUE(cursor->Next()->starts_row);
  EXPECT_FALSE(cursor->Next()->starts_row);
  cursor->SkipRow();
  const Cell* cell = cursor->Next();
  EXPECT_TRUE(cell->starts_row && cell->row == "b");
  EXPECT_EQ(cursor->Next(), nullptr);
}

TEST(WideTable, ABadMutationFailsItsWholeList) {
  TestTable db({.families = {{.name = "f"}, {.name = "n", .counter = true}}});
  const auto error_with = [&](const RowMutation& bad) {
    return ErrorOf([&] { db.table->Apply(std::vector{RowMutation{"a"}.Put("f", "q", "v"), bad}); });
  };
  EXPECT_EQ(error_with(RowMutation{"b"}.Put("other", "q", "v")), ErrorCode::kNotFound);
  EXPECT_EQ(error_with(RowMutation{""}), ErrorCode::kInvalid);
  EXPECT_EQ(error_with(RowMutation{std::string(kMaxRowKeyBytes + 1, 'k')}), ErrorCode::kLimit);
  EXPECT_EQ(error_with(RowMutation{"b"}.Put("n", "q", "1x")), ErrorCode::kInvalid);
  EXPECT_EQ(error_with({"a", {{Op::kIncrement, "f", "q"}}}), ErrorCode::kInvalid);
  EXPECT_THAT(Values(db.table->Scan({})), IsEmpty());
}

TEST(WideTable, ConcurrentIncrementsAreAllCounted) {
  TestTable db(kOneFamily);
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 4; ++i) {
      threads.emplace_back([&] {
        for (int n = 0; n < 50; ++n) db.table->Increment("r", {"f", "n"}, 1);
      });
    }
  }
  EXPECT_EQ(db.table->Increment("r", {"f", "n"}, 0), 200);
  EXPECT_EQ(db.table->Append("r", {"f", "s"}, "a"), "a");
  EXPECT_EQ(db.table->Append("r", {"f", "s"}, "b"), "ab");
}

TEST(BulkWriter, ListsItsKeysUnlessItIsMuchOfTheTable) {
  TestTable db(kOneFamily, size_t{1} << 20);
  db.table->TrackChanges(true);
  const Position empty = db.store->TakeSnapshot()->position();
  Load(*db.table, 20'000, 1, "loaded");
  const auto loaded = db.store->TakeSnapshot();
  EXPECT_EQ(db.table->ChangedRows(empty, *loaded), nullptr);
  EXPECT_NEAR(db.table->EstimateSize().entries, 20'000, 4000);

  Load(*db.table, 4000, 5, "updated");
  const auto updated = db.store->TakeSnapshot();
  const auto changes = db.table->ChangedRows(loaded->position(), *updated);
  ASSERT_NE(changes, nullptr);
  EXPECT_EQ(Drain(changes).size(), 4000);
  EXPECT_THAT(Values(db.table->Get("15")), ElementsAre("updated"));
  EXPECT_THAT(Values(db.table->Get("15", {}, loaded)), ElementsAre("loaded"));
  EXPECT_THAT(Values(db.table->Get("16")), ElementsAre("loaded"));
}

TEST(BulkWriter, CancellingLeavesNothing) {
  TestTable db(kOneFamily, size_t{1} << 20);
  {
    CancelToken cancel;
    BulkWriter writer(*db.table, std::vector<ColumnName>{{"f", "q"}}, cancel);
    AddRows(writer, 10'000, 1, "v");
    cancel.Cancel();
    EXPECT_EQ(ErrorOf([&] { writer.Commit(); }), ErrorCode::kCancelled);
  }
  EXPECT_THAT(Values(db.table->Scan({})), IsEmpty());
  EXPECT_TRUE(std::filesystem::is_empty(db.scratch.path()));
}

}  // namespace
}  // namespace colonnade
