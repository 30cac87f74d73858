#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <random>
#include <thread>

#include "cells/wide_table.h"
#include "database/test_database.h"
#include "support/errors.h"

namespace colonnade {
namespace {

// A wide table with two mappings, whose mirrors are built.
class Admin : public testing::Test {
 protected:
  Admin() {
    db_.warehouse().CreateWideTable(name_, {.families = {{.name = "f"}, {.name = "other"}}});
    Put("a", "1");
    for (const char* table : {"one", "two"}) {
      db_.Rows(fmt::format(
          "CREATE EXTERNAL TABLE {} (k string, v int) {} WITH SERDEPROPERTIES "
          "('hbase.columns.mapping' = ':key,f:v#s') TBLPROPERTIES ('hbase.table.name' = 'w')",
          table, kStoredByHBase));
      EXPECT_EQ(db_.Rows(fmt::format("SELECT * FROM {}", table)), Lines{"a | 1"});
    }
  }

  WideAdmin admin() { return db_.warehouse().admin(); }
  std::shared_ptr<WideTable> Wide() { return db_.warehouse().FindWideTable(name_); }
  static void Put(WideTable& table, const std::string& key, const std::string& value) {
    RowMutation row{key};
    for (const FamilySchema& family : table.schema().families) {
      if (!family.dropped) row.Put(family.name, "v", value);
    }
    table.Apply({&row, 1}, Durability::kRelaxed);
  }
  void Put(const std::string& key, const std::string& value) { Put(*Wide(), key, value); }

  TestDatabase db_;
  TableName name_ = {"default", "w"};
  const CancelToken cancel_;
};

TEST_F(Admin, SqlFollowsEveryChange) {
  using Rows = std::map<std::string, std::string>;
  std::mt19937 random(1);
  Rows rows = {{"a", "1"}};
  std::optional<std::pair<TableName, Rows>> snapshot;
  db_.warehouse().CreateDatabase("Other");
  for (int step = 0; step < 150; ++step) {
    const std::string key = std::to_string(random() % 8);
    const std::string value = std::to_string(step);
    const unsigned action = random() % 11;
    SCOPED_TRACE(fmt::format("step {}, action {}", step, action));
    if (action == 0) {
      admin().Truncate(name_);
      rows.clear();
    } else if (action == 1) {
      const TableName to = {step % 2 == 0 ? "default" : "Other", "w:" + value};
      admin().Rename(std::exchange(name_, to), to);
    } else if (action == 2) {
      if (snapshot) admin().DeleteSnapshot("s");
      admin().CreateSnapshot(name_, "s", cancel_);
      snapshot = {name_, rows};
    } else if (action == 3 && snapshot && snapshot->first == name_ &&
               Wide()->schema().families[0].name == "f") {
      step % 2 == 0 ? admin().SetEnabled(name_, false) : db_.warehouse().DropWideTable(name_);
      EXPECT_THROW(db_.Rows("SELECT count(*) FROM one"), Error);
      admin().RestoreSnapshot("s", cancel_);
      admin().SetEnabled(name_, true);
      rows = snapshot->second;
    } else if (action == 4) {
      const auto swap = [](TableSchema& schema) {
        std::swap(schema.families[0].name, schema.families[1].name);
      };
      admin().Alter(name_, swap, cancel_);
      db_.Rows(fmt::format("INSERT INTO one VALUES ('{}', {})", key, value));
      rows[key] = value;
      if (step % 2 == 0) db_.Open();
      EXPECT_EQ(db_.Rows("SELECT max(v) FROM two"), Lines{value});
      admin().Alter(name_, swap, cancel_);
    } else if (action == 5) {
      db_.Open();
    } else if (action == 6) {
      db_.warehouse().Settle(cancel_);
    } else {
      Put(key, value);
      rows[key] = value;
    }
    Lines expected;
    for (const auto& [k, v] : rows) expected.push_back(k + " | " + v);
    ASSERT_EQ(db_.Rows("SELECT * FROM one ORDER BY k"), expected);
    if (step % 7 == 0) {
      ASSERT_EQ(db_.Rows("SELECT * FROM two ORDER BY k"), expected);
    }
  }
}

TEST_F(Admin, SqlSeesAShorterTtlAndADroppedFamily) {
  db_.nanos += 10'000'000'000;
  Put("b", "2");
  admin().Alter(name_, [](TableSchema& schema) { schema.families[0].ttl_seconds = 5; }, cancel_);
  EXPECT_EQ(db_.Rows("SELECT * FROM one"), Lines{"b | 2"});
  admin().Alter(name_, [](TableSchema& schema) { schema.families[0].dropped = true; }, cancel_);
  EXPECT_EQ(db_.Rows("SELECT * FROM one"), Lines{});
  admin().Alter(name_, [](TableSchema& schema) { schema.families.push_back({"f"}); }, cancel_);
  Put("c", "3");
  db_.Open();
  EXPECT_EQ(db_.Rows("SELECT * FROM two"), Lines{"c | 3"});
}

TEST_F(Admin, AFailedChangeChangesNothing) {
  const TableSchema before = Wide()->schema();
  const auto rename = [](TableSchema& schema) { schema.families[0].name = "a,b"; };
  EXPECT_EQ(ErrorOf([&] { admin().Alter(name_, rename, cancel_); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { admin().Rename(name_, {"none", "w"}); }), ErrorCode::kNotFound);
  admin().CreateSnapshot(name_, "s", cancel_);
  EXPECT_EQ(ErrorOf([&] { admin().CreateSnapshot(name_, "s", cancel_); }),
            ErrorCode::kAlreadyExists);
  EXPECT_EQ(ErrorOf([&] { admin().CloneSnapshot("s", name_, cancel_); }),
            ErrorCode::kAlreadyExists);
  EXPECT_EQ(ErrorOf([&] { admin().RestoreSnapshot("s", cancel_); }), ErrorCode::kInvalid);
  CancelToken cancelled;
  cancelled.Cancel();
  EXPECT_EQ(ErrorOf([&] { admin().CreateSnapshot(name_, "t", cancelled); }), ErrorCode::kCancelled);
  db_.Open();
  EXPECT_TRUE(Wide()->schema() == before);
  EXPECT_EQ(admin().ListSnapshots().size(), 1);
  EXPECT_EQ(db_.Rows("SELECT * FROM one"), Lines{"a | 1"});
}

TEST_F(Admin, AHeldTableNeverLosesAWrite) {
  const std::shared_ptr<WideTable> held = Wide();
  admin().Rename(name_, {"default", "x"});
  Put(*held, "b", "2");
  EXPECT_EQ(db_.Rows("SELECT sum(v) FROM one"), Lines{"3"});
  const uint64_t version = db_.warehouse().catalog_version();
  admin().Truncate({"default", "x"});
  EXPECT_GT(db_.warehouse().catalog_version(), version);
  EXPECT_EQ(ErrorOf([&] { Put(*held, "c", "3"); }), ErrorCode::kInvalid);
}

TEST_F(Admin, QueriesRunThroughTruncatesAndRenames) {
  const std::jthread reader([&](const std::stop_token& stop) {
    SqlSession session(db_.database());
    while (!stop.stop_requested()) {
      EXPECT_THAT(RowsOf(session.Execute("SELECT count(*) FROM one")),
                  testing::AnyOf(Lines{"0"}, Lines{"1"}));
    }
  });
  for (int i = 0; i < 20; ++i) {
    admin().Truncate(name_);
    Put("a", "1");
    admin().Alter(name_, [&](TableSchema& schema) { schema.families[0].name += "x"; }, cancel_);
  }
}

TEST_F(Admin, DatabasesNestAndNamesMatchInAnyCase) {
  Warehouse& warehouse = db_.warehouse();
  EXPECT_EQ(ErrorOf([&] { warehouse.CreateDatabase("A/b"); }), ErrorCode::kNotFound);
  for (const char* name : {"A", "A/b", "A/b/c", "A-"}) warehouse.CreateDatabase(name);
  EXPECT_EQ(ErrorOf([&] { warehouse.DropDatabase("A", false); }), ErrorCode::kInvalid);
  warehouse.DropDatabase("A", true);
  EXPECT_EQ(warehouse.ListDatabases(), (Lines{"A-", "default"}));

  EXPECT_EQ(warehouse.MatchWideTable({"default", "W"}), name_);
  EXPECT_EQ(warehouse.MatchWideTable({"default", "x"}), std::nullopt);
  warehouse.CreateWideTable({"default", "W"}, {.families = {{.name = "f"}}});
  EXPECT_EQ(ErrorOf([&] { warehouse.MatchWideTable(name_); }), ErrorCode::kInvalid);
}

}  // namespace
}  // namespace colonnade
