#include <fmt/format.h>
#include <gmock/gmock.h>

#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "cells/wide_table.h"
#include "database/test_database.h"

namespace colonnade {
namespace {

namespace fs = std::filesystem;

// Accounts with large enough notes that their segments get files.
class Accounts : public testing::Test {
 protected:
  static constexpr int kRows = 20'000;

  Accounts() {
    db_.Rows(fmt::format(
        "CREATE TABLE accounts (id string, balance bigint, note string) {} WITH SERDEPROPERTIES "
        "('hbase.columns.mapping' = ':key,f:balance#b,f:note')",
        kStoredByHBase));
    std::vector<RowMutation> rows(kRows);
    for (int i = 0; i < kRows; ++i) {
      rows[i].key = Key(i);
      rows[i].Put("f", "note", fmt::format("note {}", i * 7919));
      rows[i].cells.push_back(Credit(100));
    }
    Wide()->Apply(rows);
  }

  static std::string Key(uint64_t account) { return fmt::format("a{}", account % kRows); }
  static CellMutation Credit(int64_t amount) {
    return {.op = Op::kIncrement, .family = "f", .qualifier = "balance", .amount = amount};
  }

  std::shared_ptr<WideTable> Wide() {
    return db_.warehouse().FindWideTable({"default", "accounts"});
  }
  std::set<fs::path> Files() {
    return {fs::directory_iterator(db_.folder() / "segments"), fs::directory_iterator()};
  }
  void ExpectWhole() {
    EXPECT_EQ(
        db_.Rows("SELECT count(distinct id), sum(balance), count(distinct note) FROM accounts"),
        Lines{"20000 | 2000000 | 20000"});
  }

  TestDatabase db_;
};

TEST_F(Accounts, ARestartUsesTheSavedMirrorAndCatchesUp) {
  ExpectWhole();
  db_.Open();
  const std::set<fs::path> saved = Files();
  ASSERT_FALSE(saved.empty());
  Wide()->Apply(std::vector<RowMutation>{{Key(1), {Credit(5)}}, {Key(2), {Credit(-5)}}});
  db_.Open();
  ExpectWhole();
  EXPECT_EQ(db_.Rows("SELECT id FROM accounts WHERE balance > 100"), Lines{"a1"});
  db_.Close();
  EXPECT_EQ(Files(), saved);
}

TEST_F(Accounts, ALargeInsertLeavesTheMirrorBuilt) {
  db_.Rows("CREATE TABLE digits (d int)");
  db_.Rows("INSERT INTO digits VALUES (0), (1), (2), (3), (4)");
  db_.Rows(
      "CREATE TABLE more AS SELECT concat(row, '-', d), 1, value FROM cells('accounts'), digits "
      "WHERE qualifier = 'note'");
  const std::set<fs::path> before = Files();
  db_.Rows("INSERT INTO accounts SELECT * FROM more");
  db_.Open();
  const std::set<fs::path> saved = Files();
  EXPECT_GT(saved.size(), before.size());
  EXPECT_EQ(db_.Rows("SELECT count(*), sum(balance) FROM accounts"), Lines{"120000 | 2100000"});
  db_.Close();
  EXPECT_EQ(Files(), saved);
}

TEST_F(Accounts, ADamagedMirrorIsRebuilt) {
  const std::function<void(const fs::path&)> damages[] = {
      [](const fs::path& file) { fs::remove(file); },
      [](const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 2); },
      [](const fs::path& file) {
        std::fstream(file).seekp(static_cast<std::streamoff>(fs::file_size(file) / 2)) << "damage";
      }};
  for (const auto& damage : damages) {
    ExpectWhole();
    db_.Close();
    const fs::path file = *Files().begin();
    damage(file);
    db_.Open();
    ExpectWhole();
    db_.Close();
    EXPECT_FALSE(fs::exists(file));
    db_.Open();
  }
}

TEST_F(Accounts, DroppingTheTableFreesItsFilesAndItsName) {
  ExpectWhole();
  db_.warehouse().Settle({});
  ASSERT_FALSE(Files().empty());
  db_.Rows("DROP TABLE accounts");
  EXPECT_THAT(Files(), testing::IsEmpty());
  EXPECT_EQ(Wide(), nullptr);
}

TEST_F(Accounts, AHotKeyCostsOneRow) {
  ExpectWhole();
  for (int i = 0; i < 300; ++i) {
    Wide()->Apply(std::vector<RowMutation>{{Key(7), {Credit(0)}}}, Durability::kRelaxed);
    db_.Rows("SELECT count(*) FROM accounts");
  }
  const TableRead read{db_.warehouse().FindTable({"default", "accounts"})};
  const auto data = db_.warehouse().Read({&read, 1}, {}).front();
  EXPECT_EQ(data->parts.size(), 2);
  EXPECT_EQ(data->LiveRows(), kRows);
}

TEST_F(Accounts, QueriesSeeWholeTransfersWhileWritersAndMergesRun) {
  const std::shared_ptr<WideTable> wide = Wide();
  const std::jthread writer([&](const std::stop_token& stop) {
    for (std::mt19937_64 random(1); !stop.stop_requested();) {
      std::vector<RowMutation> transfers;
      for (int i = 0; i < 50; ++i) {
        const auto amount = static_cast<int64_t>(random() % 100);
        transfers.push_back({Key(random()), {Credit(amount)}});
        transfers.push_back({Key(random()), {Credit(-amount)}});
      }
      wide->Apply(transfers);
    }
  });
  const std::jthread merger([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) db_.warehouse().Settle({});
  });
  for (int i = 0; i < 150 && !HasFailure(); ++i) ExpectWhole();
}

}  // namespace
}  // namespace colonnade
