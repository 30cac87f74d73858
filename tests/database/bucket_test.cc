// Windows, sorts and groups that the kernels deal into buckets, against DuckDB.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "database/test_database.h"

namespace colonnade {
namespace {

class Buckets : public testing::Test, public TestDatabase {
 protected:
  // Doubles are eighths, so that their sums are exact in any order. Both zeros occur, and adding 0
  // makes them one.
  void Create(int thousands) {
    Rows(fmt::format(R"(CREATE TABLE t AS SELECT id, nullif(pmod(h, 1500), 7) AS g,
        nullif(pmod(h DIV 7, 9), 3) AS k, if(id % 11 = 0, NULL, (pmod(h, 17) - 8) * -0.125d) AS x,
        if(id % 13 = 0, NULL, concat('shared head ', md5(cast(id DIV 2 AS string)))) AS s,
        cast(h AS decimal(30, 2)) AS w
      FROM (SELECT id, crc32(cast(id AS string)) AS h FROM (SELECT a.pos * 1000 + b.pos AS id
        FROM (SELECT posexplode(split(space({}), ' '))) a, (SELECT posexplode(split(space(999), ' '))) b) ids) hashed)",
                     thousands - 1));
  }

  std::string Any(const Lines& choices) { return choices[random_() % choices.size()]; }

  void ExpectKernelsAgree(const std::string& sql) {
    EXPECT_EQ(Rows("EXPLAIN " + sql).front(), "Engine: kernels") << sql;
    EXPECT_TRUE(Rows(sql) == RowsFromDuck(sql)) << sql;
  }

  static std::string Digest(const std::string& rows, const std::string& columns) {
    return fmt::format("SELECT count(*), sum(cast(hash({}) AS bigint)) FROM ({}) q", columns, rows);
  }

 private:
  std::mt19937 random_{1};
};

TEST_F(Buckets, TheFirstOfGroupsThatTie) {
  Create(20);
  Rows("CREATE TABLE u AS SELECT k, x, repeat(s, 3) AS s FROM t");
  const Lines orders = {"", "DESC", "NULLS LAST", "DESC NULLS FIRST"};
  for (int round = 0; round < 24; ++round) {
    ExpectKernelsAgree(
        fmt::format("SELECT s, count(*) AS n, min(k) AS k, max(x) + 0 AS x FROM u GROUP BY s "
                    "ORDER BY {} {}, {} {}, {}s {} LIMIT {}",
                    Any({"n", "k"}), Any(orders), Any({"k", "x"}), Any(orders), Any({"", "n, "}),
                    Any(orders), Any({"1", "10", "700"})));
  }
}

TEST_F(Buckets, Windows) {
  Create(40);
  const Lines partitions = {"g", "k", "x", "s", "k, g % 5", "w"};
  const Lines ends = {"2 PRECEDING", "1 PRECEDING", "CURRENT ROW", "3 FOLLOWING",
                      "UNBOUNDED FOLLOWING"};
  const Lines sliding = {"BETWEEN 3 PRECEDING AND 1 PRECEDING",
                         "BETWEEN 1 FOLLOWING AND 2 FOLLOWING",
                         "BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", "2 PRECEDING"};
  const Lines peers = {"UNBOUNDED PRECEDING", "CURRENT ROW",
                       "BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"};
  for (int round = 0; round < 12; ++round) {
    const std::string window =
        fmt::format("PARTITION BY {} ORDER BY {} {}", Any(partitions), Any({"k", "x", "s", "w"}),
                    Any({"", "DESC", "NULLS FIRST", "DESC NULLS LAST"}));
    ExpectKernelsAgree(
        Digest(fmt::format("SELECT id, rank() OVER o a, dense_rank() OVER o b, count(x) OVER (o "
                           "RANGE {0}) c, sum(k) OVER (o RANGE {0}) d, "
                           "max(s) OVER o e FROM t WINDOW o AS ({1})",
                           Any(peers), window),
               "id, a, b, c, d, e"));
    ExpectKernelsAgree(Digest(
        fmt::format(
            "SELECT id, row_number() OVER o a, lag(s, 2, 'none') OVER o b, lead(k, 1, g) OVER o c, "
            "sum(x) OVER (o ROWS BETWEEN UNBOUNDED PRECEDING AND {0}) + 0 d, min(w) OVER (o ROWS "
            "BETWEEN UNBOUNDED PRECEDING AND {0}) e, "
            "avg(k) OVER (o ROWS {1}) f, first_value(s) OVER (o ROWS {1}) g, last_value(x) OVER (o "
            "ROWS {1}) h, "
            "count(*) OVER (o ROWS {1}) i FROM t WHERE id % 9 > 0 WINDOW o AS ({2}, id)",
            Any(ends), Any(sliding), window),
        "id, a, b, c, d, e, f, g, h + 0, i"));
  }
  ExpectKernelsAgree(
      "SELECT k, n, sum(n) OVER (PARTITION BY k % 2) FROM (SELECT k, count(*) n FROM t GROUP BY k) "
      "c ORDER BY k");
  ExpectKernelsAgree("SELECT rank() OVER (PARTITION BY k ORDER BY id) FROM t WHERE id < 0");
}

TEST_F(Buckets, ManyRows) {
  Create(420);
  Rows("CREATE TABLE runs AS SELECT if(id % 11 = 0, g, id DIV 5000) AS run, g FROM t ORDER BY id");
  for (const char* keys : {"s DESC NULLS LAST, id", "x NULLS FIRST, s, id DESC", "w DESC, id"}) {
    ExpectKernelsAgree(fmt::format("SELECT id FROM t WHERE id < 230000 ORDER BY {}, md5(s)", keys));
  }
  for (const char* keys : {"w", "w, s, x", "id, k"}) {
    ExpectKernelsAgree(Digest(
        fmt::format(
            "SELECT {0}, count(*) a, sum(k) b, max(s) c, count(DISTINCT g) d FROM t GROUP BY {0}",
            keys),
        fmt::format("{} + 0, a, b, c, d", keys)));
  }
  ExpectKernelsAgree(
      "SELECT count(DISTINCT s), max(k), sum(DISTINCT w), count(DISTINCT g), avg(DISTINCT id) FROM "
      "t WHERE k > 0");
  ExpectKernelsAgree("SELECT count(*), count(k), sum(k), sum(g) FROM t WHERE g > 300");
  ExpectKernelsAgree(
      "SELECT run, count(*), sum(g), count(g) FROM runs WHERE g <> 9 OR g IS NULL GROUP BY run "
      "ORDER BY run");
  ExpectKernelsAgree("SELECT count(DISTINCT s), sum(DISTINCT id) FROM t WHERE k > 9");
}

}  // namespace
}  // namespace colonnade
