// Forcing DuckDB turns indexes off, so its scan is the model.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <random>

#include "database/test_database.h"

namespace colonnade {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

struct IndexedColumn {
  const char* name;
  const char* type;
  const char* from_n;
};
constexpr IndexedColumn kIndexed[] = {
    {"id", "int", "n"},
    {"ad", "int", "if(n % 13 = 0, null, n * 31 % 2003 - 900)"},
    {"site", "smallint", "n * 7 % 41"},
    {"skewed", "bigint", "if(n % 3 > 0, 5, n * 2654435761 % 100003 * 99991)"},
    {"token", "string", "if(n % 19 = 0, null, concat('http://same/', hex(n * 48271L % 1000003)))"},
    {"url", "varchar(9)", "concat(repeat('\\0', n % 2), n * 101 % 1500, 'x')"},
    {"padded", "char(6)", "concat('c', n % 977)"},
    {"numeral", "string", "n * 3 % 4000 - 100"},
    {"money", "decimal(20,2)", "n * 37 % 5000 / 4"},
    {"moment", "timestamp", "cast(n * 7919L % 50021 * 1000 as timestamp)"},
    {"absent", "int", "if(n < 60000, null, n % 900)"},
};
constexpr size_t kIndexTestRows = 90'000;

void MakeIndexedTable(TestDatabase& db) {
  Lines names;
  Lines declared;
  Lines values;
  for (const auto& [name, type, from_n] : kIndexed) {
    names.emplace_back(name);
    declared.push_back(fmt::format("{} {}", name, type));
    values.emplace_back(from_n);
  }
  db.Rows(
      fmt::format("CREATE TABLE numbers AS SELECT n FROM (SELECT posexplode(split(space({}), "
                  "' ')) AS (n, blank)) s",
                  kIndexTestRows - 1));
  db.Rows(
      fmt::format("CREATE TABLE t ({}) PARTITIONED BY (third int) "
                  "TBLPROPERTIES ('colonnade.index.columns' = '{}')",
                  fmt::join(declared, ", "), fmt::join(names, ", ")));
  db.Rows(
      fmt::format("INSERT INTO t SELECT {}, n div 30000 FROM numbers", fmt::join(values, ", ")));
}

class SelectiveTests {
 public:
  std::string Test(int depth) {
    if (depth > 0 && random_() % 2 == 0) {
      return fmt::format("({} {} {})", Test(depth - 1), random_() % 2 == 0 ? "AND" : "OR",
                         Test(depth - 1));
    }
    const IndexedColumn& column = kIndexed[random_() % std::size(kIndexed)];
    // Near one another, so that conjunctions have rows.
    const auto value = [&] {
      std::string text = fmt::format("cast({} as {})", column.from_n, column.type);
      const RE2 n(R"(\bn\b)");
      RE2::GlobalReplace(&text, n, std::to_string(row_ + random_() % 3));
      return text;
    };
    switch (random_() % 8) {
      case 0:
        return fmt::format("{} IN ({}, {}, {})", column.name, value(), value(), value());
      case 1:
        return fmt::format("{} BETWEEN {} AND {}", column.name, value(), value());
      case 2:
        return fmt::format("{} {} {}", column.name, random_() % 2 == 0 ? "<" : ">=", value());
      case 3:
        return random_() % 2 == 0 ? fmt::format("token LIKE 'http://same/{}%'", row_ % 1000)
                                  : fmt::format("third = {}", row_ / 30000);
      default:
        return fmt::format("{} = {}", column.name, value());
    }
  }

  void MoveOn() { row_ = random_() % (kIndexTestRows + 100); }

 private:
  std::mt19937_64 random_{1};
  size_t row_ = 0;
};

TEST(Indexes, FindWhatAScanFinds) {
  TestDatabase db;
  MakeIndexedTable(db);
  db.Rows("DELETE FROM t WHERE id % 17 = 0 AND id < 40000");
  db.Rows("UPDATE t SET ad = 7 WHERE ad = 8");
  db.Open();
  SelectiveTests tests;
  size_t by_index = 0;
  for (size_t i = 0; i < 300; ++i, tests.MoveOn()) {
    const char* const shapes[] = {
        "SELECT * FROM t WHERE {} ORDER BY id LIMIT 50",
        "SELECT third, count(*), sum(id), max(token) FROM t WHERE {} GROUP BY third ORDER BY third",
        "SELECT id, rank() OVER (ORDER BY money) FROM t WHERE {} ORDER BY id LIMIT 50",
        "SELECT count(*), sum(id) FROM t JOIN numbers ON id = n AND n % 5 = 0 AND n < 900 AND {}"};
    const std::string query = fmt::format(fmt::runtime(shapes[i % 4]), tests.Test(2));
    SCOPED_TRACE(query);
    ASSERT_EQ(db.Rows(query), db.RowsFromDuck(query));
    by_index += testing::Value(db.Rows("EXPLAIN ANALYZE " + query), Contains(HasSubstr("index")));
  }
  EXPECT_GT(by_index, 100);
}

TEST(Indexes, TellAFrequentValueFromItsNeighbours) {
  TestDatabase db;
  MakeIndexedTable(db);
  db.Rows(
      "INSERT OVERWRITE TABLE t SELECT id, ad, site * 2, skewed, token, url, padded, numeral, "
      "money, moment, absent, third FROM t");
  for (const auto& [test, found] : {std::pair("site = 4", 2195),
                                    {"site = 5", 0},
                                    {"site = 4 AND site % 8 = 0", 2195},
                                    {"site BETWEEN 3 AND 5 AND id % 2 = 0 AND third > 0", 1463}}) {
    const std::string query = fmt::format("SELECT count(*), sum(id) FROM t WHERE {}", test);
    EXPECT_EQ(db.Rows(query), db.RowsFromDuck(query)) << test;
    EXPECT_THAT(db.Rows("EXPLAIN ANALYZE " + query),
                Contains(HasSubstr(fmt::format(", {} found by index", found))));
  }
}

TEST(Indexes, FollowTheirProperty) {
  TestDatabase db;
  MakeIndexedTable(db);
  const auto plan = [&](const std::string& test) {
    return db.Rows("EXPLAIN ANALYZE SELECT * FROM t WHERE " + test);
  };
  EXPECT_THAT(plan("id = 5 AND third = 0"), Contains(HasSubstr("90000 rows, 32 found by index")));
  EXPECT_THAT(plan("skewed = 5"), Not(Contains(HasSubstr("by index"))));

  db.Rows("ALTER TABLE t SET TBLPROPERTIES ('colonnade.index.columns' = '')");
  db.Rows("INSERT OVERWRITE TABLE t SELECT * FROM t");
  EXPECT_THAT(plan("id = 5"), Not(Contains(HasSubstr("by index"))));
  db.Rows("ALTER TABLE t ADD COLUMNS (later double)");
  db.Rows("ALTER TABLE t SET TBLPROPERTIES ('colonnade.index.columns' = 'ID, third')");
  EXPECT_THAT(plan("id = 5"), AllOf(Contains(HasSubstr("by index")), Contains("Rows: 1")));

  for (const auto& [statement, message] :
       {std::pair("SET TBLPROPERTIES ('colonnade.index.columns' = 'later')", "floating-point"),
        std::pair("CHANGE id renamed int", "`ID`, which would not be a column")}) {
    EXPECT_THAT([&] { db.Rows(fmt::format("ALTER TABLE t {}", statement)); },
                testing::ThrowsMessage<Error>(HasSubstr(message)));
  }
  const std::string mapped = fmt::format(
      "CREATE TABLE m (k int, v int) {} WITH SERDEPROPERTIES ('hbase.columns.mapping' = "
      "':key,f:v') "
      "TBLPROPERTIES ('colonnade.index.columns' = 'v')",
      kStoredByHBase);
  EXPECT_THAT([&] { db.Rows(mapped); }, testing::ThrowsMessage<Error>(HasSubstr("Only a managed")));
}

}  // namespace
}  // namespace colonnade
