// Tables with enough small partitions to share segments, against a plain map.

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>
#include <optional>
#include <random>
#include <set>

#include "database/test_database.h"
#include "tables/managed/partitions.h"

namespace colonnade {
namespace {

// Makes the table `numbers`, with each `n` below 100,000.
void CreateNumbers(TestDatabase& db) {
  db.Rows("CREATE TABLE digits AS SELECT explode(array(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)) AS d");
  db.Rows(
      "CREATE TABLE numbers AS SELECT a.d + b.d * 10 + c.d * 100 + e.d * 1000 + f.d * 10000 AS n "
      "FROM digits a, digits b, digits c, digits e, digits f");
}

std::vector<TablePart> PartsOf(TestDatabase& db, const std::string& table) {
  const TableRead read{db.warehouse().FindTable({"default", table})};
  return db.warehouse().Read({&read, 1}, CancelToken()).front()->parts;
}

class PartitionModel {
 public:
  explicit PartitionModel(unsigned seed) : random_(seed) {
    CreateNumbers(db_);
    for (const char* table : {"t", "other"}) {
      Run(
          fmt::format("CREATE TABLE {} (k int, v int) PARTITIONED BY (p int, q string) "
                      "TBLPROPERTIES ('colonnade.index.columns' = 'k')",
                      table));
    }
  }

  void Step() {
    const int choice = Below(20);
    if (choice < 7 || partitions_.empty()) return Insert(/*overwrite=*/choice == 0);
    const Partition some = *std::next(partitions_.begin(), Below(std::ssize(partitions_)));
    if (choice < 9) return Update();
    if (choice < 10) return Delete();
    if (choice < 12) return Remove(some.first, /*drop=*/Below(2) == 0);
    if (choice < 14) return Rename(some);
    if (choice < 15) return ExchangeAndBack(some.first);
    if (choice < 17) return AlterColumns();
    if (choice < 18) return Run(fmt::format("ALTER TABLE t PARTITION {} CONCATENATE", Spec(some)));
    if (choice < 19) return Run("ALTER TABLE t COMPACT 'major'");
    db_.Open();
  }

  void Compare() {
    SCOPED_TRACE(fmt::to_string(fmt::join(statements_, ";\n")));
    const int p = Below(kPeriods);
    const int k = Below(next_key_ + 1);
    Expect("true", [](int /*key*/, const Row& /*row*/) { return true; });
    Expect(fmt::format("p = {}", p),
           [&](int /*key*/, const Row& row) { return row.partition.first == p; });
    Expect(fmt::format("k BETWEEN {} AND {} AND q = 'a'", k, k + 20), [&](int key, const Row& row) {
      return key >= k && key <= k + 20 && row.partition.second;
    });
    Lines names;
    for (const auto& [period, has_q] : partitions_) {
      names.push_back(fmt::format("p={}/q={}", period, has_q ? "a" : kNull));
    }
    Lines listed = db_.Rows("SHOW PARTITIONS t");
    std::ranges::sort(names);
    std::ranges::sort(listed);
    ASSERT_EQ(listed, names);
    shared_ |= std::ranges::any_of(PartsOf(db_, "t"), &TablePart::stored_after);
  }

  bool has_shared() const { return shared_; }

 private:
  static constexpr int kPeriods = 150;
  static constexpr const char* kNull = "__HIVE_DEFAULT_PARTITION__";
  using Partition = std::pair<int, bool>;  // `p`, and whether `q` is 'a' or NULL.
  struct Row {
    int value;
    Partition partition;
  };

  int Below(int64_t limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  void Run(const std::string& sql) {
    statements_.push_back(sql);
    db_.Rows(sql);
  }

  static std::string Spec(const Partition& partition) {
    return fmt::format("(p = {}, q = '{}')", partition.first, partition.second ? "a" : kNull);
  }

  void Expect(const std::string& condition, const std::function<bool(int, const Row&)>& holds) {
    Lines expected;
    for (const auto& [key, row] : rows_) {
      if (!holds(key, row)) continue;
      expected.push_back(fmt::format("{} | {} | {} | {}", key, row.value, row.partition.first,
                                     row.partition.second ? "a" : "NULL"));
    }
    const std::string query =
        fmt::format("SELECT k, v, p, q FROM t WHERE {} ORDER BY k", condition);
    EXPECT_TRUE(db_.Rows(query) == expected) << query;
  }

  void Put(int key, const Row& row) {
    rows_[key] = row;
    partitions_.insert(row.partition);
  }

  // Rows past the 3,000th all go to one partition, which is then large.
  void Insert(bool overwrite) {
    const int count = Below(12) == 0 ? 20'000 : 1 + Below(Below(2) == 0 ? 20 : 3000);
    const int first = Below(kPeriods);
    const int spread = 1 + Below(kPeriods);
    std::map<int, Row> added;
    std::set<Partition> written;
    for (int n = 0; n < count; ++n) {
      const Partition partition = n < 3000 ? Partition((first + n % spread) % kPeriods, n % 7 != 0)
                                           : Partition(first, true);
      added[next_key_ + n] = {n % 11, partition};
      written.insert(partition);
    }
    if (overwrite) {
      std::erase_if(rows_, [&](const auto& row) { return written.contains(row.second.partition); });
    }
    for (const auto& [key, row] : added) Put(key, row);
    Run(fmt::format(
        "INSERT {0} TABLE t PARTITION (p, q) SELECT {1} + n, n % 11, {2}"
        "if(n < 3000, ({3} + n % {4}) % {5}, {3}), if(n % 7 = 0 AND n < 3000, NULL, 'a') "
        "FROM numbers WHERE n < {6}",
        overwrite ? "OVERWRITE" : "INTO", next_key_, has_extra_ ? "1, " : "", first, spread,
        kPeriods, count));
    next_key_ += count;
  }

  void Update() {
    const int step = 2 + Below(50);
    for (auto [key, row] : rows_) {
      if (key % step == 0) Put(key, {row.value + 1, {key % kPeriods, row.partition.second}});
    }
    Run(fmt::format("UPDATE t SET v = v + 1, p = k % {} WHERE k % {} = 0", kPeriods, step));
  }

  void Delete() {
    const int step = 2 + Below(8);
    std::erase_if(rows_, [&](const auto& row) { return row.first % step == 0; });
    Run(fmt::format("DELETE FROM t WHERE k % {} = 0", step));
  }

  void Remove(int period, bool drop) {
    const int last = drop ? period + Below(40) : period;
    const auto goes = [&](const Partition& each) {
      return each.first >= period && each.first <= last;
    };
    std::erase_if(rows_, [&](const auto& row) { return goes(row.second.partition); });
    if (!drop) return Run(fmt::format("TRUNCATE t PARTITION (p = {})", period));
    std::erase_if(partitions_, goes);
    Lines specs;
    for (int p = period; p <= last; ++p) specs.push_back(fmt::format("PARTITION (p = {})", p));
    Run(fmt::format("ALTER TABLE t DROP IF EXISTS {}", fmt::join(specs, ", ")));
  }

  void Rename(const Partition& from) {
    const Partition to(Below(2 * kPeriods), !from.second);
    if (!partitions_.insert(to).second) return;
    partitions_.erase(from);
    for (auto& [key, row] : rows_) {
      if (row.partition == from) row.partition = to;
    }
    Run(fmt::format("ALTER TABLE t PARTITION {} RENAME TO PARTITION {}", Spec(from), Spec(to)));
  }

  void ExchangeAndBack(int period) {
    const auto moved = std::ranges::count_if(
        rows_, [&](const auto& row) { return row.second.partition.first == period; });
    Run(fmt::format("ALTER TABLE other EXCHANGE PARTITION (p = {}) WITH TABLE t", period));
    EXPECT_EQ(db_.Rows("SELECT (SELECT count(*) FROM other), count(*) FROM t"),
              Lines{fmt::format("{} | {}", moved, std::ssize(rows_) - moved)});
    Run(fmt::format("ALTER TABLE t EXCHANGE PARTITION (p = {}) WITH TABLE other", period));
  }

  void AlterColumns() {
    std::string change = has_extra_ ? "DROP COLUMN extra" : "ADD COLUMNS (extra int)";
    if (Below(3) == 0) {
      change = fmt::format("PARTITION COLUMN (p {})", Below(2) == 0 ? "string" : "bigint");
    } else {
      has_extra_ = !has_extra_;
    }
    Run("ALTER TABLE t " + change);
    Run("ALTER TABLE other " + change);
  }

  std::mt19937 random_;
  TestDatabase db_;
  Lines statements_;
  std::map<int, Row> rows_;
  std::set<Partition> partitions_;
  int next_key_ = 0;
  bool has_extra_ = false;
  bool shared_ = false;
};

TEST(SharedSegmentsTest, MatchAModel) {
  for (const unsigned seed : {1, 2, 3}) {
    PartitionModel model(seed);
    for (int step = 0; step < 60 && !HasFailure(); ++step) {
      model.Step();
      model.Compare();
    }
    EXPECT_TRUE(model.has_shared());
  }
}

TEST(SharedSegmentsTest, HoldManySmallPartitionsInOrder) {
  TestDatabase db;
  CreateNumbers(db);
  db.Rows(
      "CREATE TABLE t PARTITIONED BY (p) AS SELECT n, if(n < 50000, n % 500, -1) p FROM numbers");
  const std::vector<TablePart> parts = PartsOf(db, "t");
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts.back().partition, PartitionValues{int64_t{-1}});
  EXPECT_EQ(db.Rows("SELECT p FROM t WHERE p >= 0 LIMIT 100"), Lines(100, "0"));
}

TEST(SharedSegmentsTest, CollectPartitionsThatComeOneByOne) {
  TestDatabase db;
  db.Rows("CREATE TABLE t (n int) PARTITIONED BY (p int)");
  for (int p = 0; p < 100; ++p) db.Rows(fmt::format("INSERT INTO t VALUES ({0}, {0})", p));
  EXPECT_LT(PartsOf(db, "t").size(), 5);
  EXPECT_EQ(db.Rows("SELECT count(*), sum(n * p) FROM t"), Lines{"100 | 328350"});
}

TEST(SharedSegmentsTest, GoWithTheirPartitions) {
  TestDatabase db;
  CreateNumbers(db);
  db.Rows("CREATE TABLE t PARTITIONED BY (p) AS SELECT n, n % 100 AS p FROM numbers");
  db.Rows("ALTER TABLE t DROP PARTITION (p < 10)");
  db.Rows("ALTER TABLE t COMPACT 'major'");
  EXPECT_EQ(PartsOf(db, "t").at(0).segment->rows(), 90'000);
  db.Rows("ALTER TABLE t DROP PARTITION (p < 60)");
  EXPECT_EQ(PartsOf(db, "t").at(0).segment->rows(), 40'000);
  db.Rows("TRUNCATE t");
  EXPECT_THAT(PartsOf(db, "t"), testing::IsEmpty());
}

}  // namespace
}  // namespace colonnade
