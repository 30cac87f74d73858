// Random UPDATEs, DELETEs, MERGEs and ALTERs against a plain map, on both kinds of table.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <random>
#include <thread>

#include "cells/wide_table.h"
#include "database/test_database.h"

namespace colonnade {
namespace {

enum class TableKind : uint8_t { kManaged, kMappedByInteger, kMappedByString };

std::string CreateChanged(TableKind kind) {
  if (kind == TableKind::kManaged) {
    return "CREATE TABLE t (k int, alive int, v0 int) PARTITIONED BY (p int)";
  }
  return fmt::format(
      "CREATE TABLE t (k {}, alive int, v0 int, p int) {} "
      "WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:alive,f:v0,f:p')",
      kind == TableKind::kMappedByString ? "string" : "int", kStoredByHBase);
}

class ChangeModel {
 public:
  ChangeModel(TableKind kind, unsigned seed) : kind_(kind), random_(seed) {
    Run(CreateChanged(kind));
    Lines numbers;
    for (int n = 0; n < kKeys; ++n) numbers.push_back(fmt::format("({})", n));
    Run("CREATE TABLE numbers (n int)");
    Run(fmt::format("INSERT INTO numbers VALUES {}", fmt::join(numbers, ",")));
  }

  void Step() {
    const int choice = Below(20);
    const int low = Below(kKeys);
    const int high = std::min(kKeys - 1, low + (Below(2) == 0 ? Below(5) : Below(kKeys)));
    const size_t column = Below(static_cast<int>(names_.size()));
    if (choice < 7) {
      Merge(low, high, column);
    } else if (choice < 12) {
      Update(low, high, column);
    } else if (choice < 15) {
      const int step = 1 + Below(6);
      const size_t removed = std::erase_if(rows_, [&](const auto& row) {
        return row.first >= low && row.first <= high && row.first % step == 0;
      });
      EXPECT_EQ(Run(fmt::format("DELETE FROM t WHERE {} AND k % {} = 0", Within(low, high), step)),
                removed);
    } else if (choice < 18) {
      Alter(column);
    } else {
      db_.Open();
    }
  }

  void Compare() {
    Lines expected;
    for (const auto& [key, values] : rows_) {
      std::string& line = expected.emplace_back(std::to_string(key));
      for (const auto& value : values) line += value ? fmt::format(" | {}", *value) : " | NULL";
    }
    const Lines found = db_.Rows(
        fmt::format("SELECT cast(k AS int) AS n, {} FROM t ORDER BY n", fmt::join(names_, ", ")));
    ASSERT_TRUE(found == expected) << fmt::to_string(fmt::join(statements_, ";\n"));
  }

 private:
  static constexpr int kKeys = 2500;

  int Below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  uint64_t Run(const std::string& sql) {
    statements_.push_back(sql.substr(0, 400));
    return db_.session().Execute(sql).rows_affected.value_or(0);
  }

  static std::string Within(int low, int high) {
    return low == high ? fmt::format("k = '{}'", low)
                       : fmt::format("k BETWEEN {} AND {}", low, high);
  }

  void Merge(int low, int high, size_t column) {
    uint64_t changed = 0;
    for (int key = low; key <= high; ++key) {
      const auto row = rows_.find(key);
      ++changed;
      if (row == rows_.end()) {
        rows_[key].resize(names_.size());
        rows_[key][column] = key % 9;
      } else if (row->second[column] && *row->second[column] % 4 == 0) {
        rows_.erase(row);
      } else if (key % 2 == 0) {
        row->second[column] = low;
      } else {
        --changed;
      }
    }
    EXPECT_EQ(
        Run(fmt::format(
            "MERGE INTO t USING (SELECT n FROM numbers WHERE n BETWEEN {0} AND {1}) s ON k = n "
            "WHEN MATCHED AND {2} % 4 = 0 THEN DELETE "
            "WHEN MATCHED AND n % 2 = 0 THEN UPDATE SET {2} = {0} "
            "WHEN NOT MATCHED THEN INSERT (k, alive, {2}, p) VALUES (n, 1, n % 9, n % 3)",
            low, high, names_[column])),
        changed);
  }

  void Update(int low, int high, size_t column) {
    const size_t source = Below(static_cast<int>(names_.size()));
    uint64_t changed = 0;
    for (auto row = rows_.lower_bound(low); row != rows_.upper_bound(high); ++row, ++changed) {
      const std::optional<int> old = row->second[source];
      row->second[column] = old && *old % 5 != 0 ? std::optional(*old + 1) : std::nullopt;
    }
    EXPECT_EQ(
        Run(fmt::format("UPDATE t SET {0} = if({1} % 5 = 0, NULL, {1} + 1), p = {2} WHERE {3}",
                        names_[column], names_[source], Below(3), Within(low, high))),
        changed);
  }

  void Alter(size_t column) {
    const std::string name = fmt::format("v{}", statements_.size());
    if (Below(2) == 0) {
      Run(fmt::format("ALTER TABLE t CHANGE {} {} {}", names_[column], name,
                      Below(2) == 0 ? "bigint" : "smallint"));
      names_[column] = name;
    } else if (kind_ == TableKind::kManaged && names_.size() > 2) {
      Run("ALTER TABLE t DROP COLUMN " + names_[column]);
      names_.erase(names_.begin() + column);
      for (auto& [key, values] : rows_) values.erase(values.begin() + column);
    } else {
      mapping_ += ",f:" + name;
      Run(fmt::format("ALTER TABLE t ADD COLUMNS ({} int) {}", name,
                      kind_ == TableKind::kManaged
                          ? ""
                          : "WITH SERDEPROPERTIES ('hbase.columns.mapping' = '" + mapping_ + "')"));
      names_.push_back(name);
      for (auto& [key, values] : rows_) values.emplace_back();
    }
  }

  const TableKind kind_;
  std::mt19937 random_;
  TestDatabase db_;
  Lines statements_;
  Lines names_ = {"v0"};
  std::string mapping_ = ":key,f:alive,f:v0,f:p";
  std::map<int, std::vector<std::optional<int>>> rows_;
};

class ChangeTest : public testing::TestWithParam<TableKind> {};

TEST_P(ChangeTest, MatchesAModel) {
  ChangeModel model(GetParam(), 5 + static_cast<unsigned>(GetParam()));
  for (int step = 0; step < 80; ++step) {
    model.Step();
    ASSERT_NO_FATAL_FAILURE(model.Compare());
  }
}

TEST_P(ChangeTest, ConcurrentStatementsLoseNoUpdate) {
  constexpr int kThreads = 3;
  constexpr int kRounds = 15;
  TestDatabase db;
  db.Rows(CreateChanged(GetParam()));
  db.Rows("INSERT INTO t VALUES (1, 1, 0, 0)");
  {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&db, thread] {
        SqlSession session(db.database());
        for (int round = 0; round < kRounds; ++round) {
          session.Execute("UPDATE t SET v0 = v0 + 1 WHERE k = '1'");
          session.Execute(
              fmt::format("INSERT INTO t VALUES ({}, 1, 0, 0)", 100 + thread * kRounds + round));
          session.Execute(
              "MERGE INTO t USING (SELECT 2 AS n) s ON k = n WHEN MATCHED THEN UPDATE SET v0 = v0 "
              "+ 1 "
              "WHEN NOT MATCHED THEN INSERT VALUES (n, 1, 1, 0)");
        }
      });
    }
  }
  EXPECT_EQ(db.Rows("SELECT k, v0 FROM t WHERE v0 > 0 ORDER BY k"), (Lines{"1 | 45", "2 | 45"}));
  EXPECT_EQ(db.Rows("SELECT count(*) FROM t"), Lines{"47"});
}

INSTANTIATE_TEST_SUITE_P(Kinds, ChangeTest,
                         testing::Values(TableKind::kManaged, TableKind::kMappedByInteger,
                                         TableKind::kMappedByString));

TEST(ChangeAndPutTest, StatementsOfManyRowsChangeJustThose) {
  TestDatabase db;
  db.Rows(
      fmt::format("CREATE TABLE t (k int, n int, pad string) {} WITH SERDEPROPERTIES "
                  "('hbase.columns.mapping' = ':key,f:n,g:pad')",
                  kStoredByHBase));
  // The changed rows are too large for one batch, though the changes are small.
  db.Rows(
      "INSERT INTO t SELECT pos, pos, repeat('x', 2000) FROM (SELECT posexplode(split(space(8999), "
      "' '))) s");
  db.Rows("UPDATE t SET n = if(k % 2 = 0, NULL, -k) WHERE k % 3 <> 0");
  db.Rows("DELETE FROM t WHERE k % 3 = 1");
  db.Open();
  EXPECT_EQ(db.Rows("SELECT k % 3 AS rest, count(*), count(n), min(n), max(n), min(length(pad)) "
                    "FROM t GROUP BY k % 3 ORDER BY rest"),
            (Lines{"0 | 3000 | 3000 | 0 | 8997 | 2000", "2 | 3000 | 1500 | -8999 | -5 | 2000"}));
}

TEST(ChangeAndPutTest, NoIncrementIsLost) {
  TestDatabase db;
  db.Rows(fmt::format(
      "CREATE TABLE t (k string, n bigint) {} WITH SERDEPROPERTIES ('hbase.columns.mapping' = "
      "':key,f:n#b')",
      kStoredByHBase));
  db.Rows("INSERT INTO t VALUES ('r', 0)");
  const auto wide = db.warehouse().FindWideTable({"default", "t"});
  int64_t increments = 0;
  {
    const std::jthread putter([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++increments) wide->Increment("r", {"f", "n"}, 1);
    });
    for (int round = 0; round < 50; ++round) db.Rows("UPDATE t SET n = n + 1000000");
  }
  EXPECT_EQ(db.Rows("SELECT n FROM t"), Lines{std::to_string(50'000'000 + increments)});
}

}  // namespace
}  // namespace colonnade
