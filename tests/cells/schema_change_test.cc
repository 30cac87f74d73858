#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>

#include "cells/bulk_writer.h"
#include "cells/table_copy.h"
#include "cells/test_table.h"
#include "support/errors.h"

namespace colonnade {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr int64_t kSecond = 1'000'000'000;

void SaveGeneration(const TableSchema& schema, WriteBatch& batch) {
  batch.Put(Store::kRootSpace, "generation", std::to_string(schema.generation));
}

TEST(SchemaChange, RaisingATtlRevivesNothingAndAdmitsOldCells) {
  TestTable db({.families = {{.name = "f", .ttl_seconds = 1, .value_index = true}}});
  db.Apply(RowMutation{"r"}.Put("f", "a", "expired"));
  db.now += 2 * kSecond;
  db.Alter([](TableSchema& schema) { schema.families[0].ttl_seconds = 0; });
  db.Apply(RowMutation{"s"}.Put("f", "a", "backdated", 5));
  EXPECT_THAT(Values(db.table->Scan({})), ElementsAre("backdated"));
  EXPECT_THAT(Drain(db.table->FindRows({{"f"}})), ElementsAre("s"));
}

TEST(SchemaChange, CommitsTheCallersRecordOrNothing) {
  TestTable db({.families = {{.name = "f", .max_versions = 2}}});
  db.Apply(RowMutation{"r"}.Put("f", "q", "1", 1).Put("f", "q", "2", 2));
  TableSchema lower = db.schema;
  lower.families[0].max_versions = 1;
  CancelToken cancel;
  cancel.Cancel();
  EXPECT_EQ(ErrorOf([&] { db.table->Alter(lower, SaveGeneration, cancel); }),
            ErrorCode::kCancelled);
  EXPECT_EQ(db.table->schema(), db.schema);
  EXPECT_EQ(db.store->Get(Store::kRootSpace, "generation"), std::nullopt);
  EXPECT_THAT(Values(db.table->Get("r", {.versions = 0})), ElementsAre("2", "1"));

  db.table->Alter(lower, SaveGeneration, {});
  EXPECT_EQ(db.store->Get(Store::kRootSpace, "generation"), "2");
  EXPECT_THAT(Values(db.table->Get("r", {.versions = 0})), ElementsAre("2"));
  EXPECT_EQ(ErrorOf([&] { db.table->Alter(lower, SaveGeneration, {}); }), ErrorCode::kConflict);
}

TEST(SchemaChange, RefusesWhatStoredCellsCannotFollow) {
  TestTable db({.families = {{.name = "f"}, {.name = "g"}}, .groups = {{"a"}, {"b"}}});
  const std::vector<std::function<void(TableSchema&)>> edits = {
      [](TableSchema& schema) { schema.families[0].group = 1; },
      [](TableSchema& schema) { schema.families[0].counter = true; },
      [](TableSchema& schema) { schema.families[0].oldest_first = true; },
      [](TableSchema& schema) { schema.families.pop_back(); },
      [](TableSchema& schema) { schema.time_unit = TimeUnit::kNanoseconds; },
      [](TableSchema& schema) { schema.history_seconds = -1; }};
  for (const auto& edit : edits) EXPECT_EQ(ErrorOf([&] { db.Alter(edit); }), ErrorCode::kInvalid);
}

TEST(SchemaChange, OpenCursorsAndStatementsCarryOn) {
  TestTable db({.families = {{.name = "f"}, {.name = "g"}}});
  db.Apply(RowMutation{"r"}.Put("f", "", "1").Put("g", "", "2"));
  const auto cursor = db.table->Scan({});
  const CancelToken cancel;
  BulkWriter writer(*db.table, cancel);
  writer.Add(std::vector<BulkCell>{{"s", 1, "", "3"}, {"s", 2, "", "4"}}, 0);
  db.Alter([](TableSchema& schema) {
    schema.families[0].value_index = true;
    schema.families[1].dropped = true;
  });
  writer.Commit();
  EXPECT_THAT(Values(cursor), ElementsAre("1", "2"));
  EXPECT_THAT(Values(db.table->Scan({})), ElementsAre("1", "3"));
  EXPECT_THAT(Drain(db.table->FindRows({{"f"}})), ElementsAre("r", "s"));
}

TEST(SchemaChange, AnIndexIsWholeWheneverAReaderFindsIt) {
  TestTable db({.families = {{.name = "f", .value_index = true}}});
  std::atomic<bool> done = false;
  const std::jthread user([&] {
    for (size_t rows = 1; !done; ++rows) {
      db.Apply(RowMutation{std::to_string(rows)}.Put("f", "", "v"));
      const auto snapshot = db.table->TakeSnapshot();
      if (!db.table->SchemaAt(*snapshot).families[0].value_index) continue;
      ASSERT_EQ(Drain(db.table->FindRows({{"f"}}, {}, snapshot)).size(), rows);
    }
  });
  for (int i = 0; i < 20; ++i) {
    db.Alter([&](TableSchema& schema) { schema.families[0].value_index = i % 2 == 1; });
    std::this_thread::yield();
  }
  done = true;
}

TEST(SchemaChange, ADisabledTableRefusesReadsAndWrites) {
  TestTable db({.families = {{.name = "f"}}});
  db.table->SetEnabled(false, SaveGeneration);
  EXPECT_EQ(ErrorOf([&] { db.Apply(RowMutation{"r"}.Put("f", "", "v")); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { db.table->Get("r"); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { db.table->ScanNewest({}, {}, nullptr); }), ErrorCode::kInvalid);
  db.table->SetEnabled(true, SaveGeneration);
  EXPECT_THAT(Values(db.table->Scan({})), IsEmpty());
  EXPECT_EQ(db.table->schema().generation, 1);
}

TEST(CopyTable, HoldsItsSnapshotAndSharesNothing) {
  TestTable db({.families = {{.name = "f"}}});
  db.Apply(RowMutation{"r"}.Put("f", "q", "copied"));
  const auto snapshot = db.table->TakeSnapshot();
  db.Apply(RowMutation{"r"}.Put("f", "q", "later"));
  WideTable copy(*db.store, db.resources,
                 CopyTable(*db.store, db.resources, db.schema, *snapshot, {}));
  copy.Apply(std::vector{RowMutation{"s"}.Put("f", "other", "own")});
  EXPECT_THAT(Values(copy.Scan({})), ElementsAre("copied", "own"));
  EXPECT_THAT(Values(db.table->Scan({})), ElementsAre("later"));
}

TEST(History, IsFreedOnceItIsTooOld) {
  TestTable db({.families = {{.name = "f"}}, .history_seconds = 10});
  db.Apply(RowMutation{"r"}.Put("f", "q", "v"));
  const auto has_history = [&] {
    db.table->Compact();
    return db.store->Scan(db.schema.groups[0].old_head_space)->Next() != nullptr;
  };
  EXPECT_TRUE(has_history());
  db.now += 11 * kSecond;
  EXPECT_FALSE(has_history());
  EXPECT_EQ(ErrorOf([&] { db.table->ScanAsOf(db.now + kSecond, {}, {}, nullptr); }),
            ErrorCode::kInvalid);
}

}  // namespace
}  // namespace colonnade
