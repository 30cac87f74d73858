// Random queries give the same answers on the kernels, and through the optimiser, as in DuckDB
// alone. The tables are large enough for every encoding and grouping method, with masks and tails.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "database/test_database.h"

namespace colonnade {
namespace {

// Sums of these doubles are exact, and so the same in any order.
struct ColumnSpec {
  const char* name;
  const char* type;
  const char* from_n;
};
constexpr ColumnSpec kColumns[] = {
    {"id", "int", "n"},
    {"flag", "boolean", "if(n % 11 = 0, null, n % 3 = 0)"},
    {"tiny", "tinyint", "n * 7 % 5"},
    {"clustered", "int", "n div 9000"},
    {"delay", "int", "if(n % 13 = 0, null, n * 31 % 211 - 40)"},
    {"sparse", "int", "n * 17 % 23 * 90001"},
    {"scattered", "bigint", "if(n % 5 = 0, null, n * 2654435761 % 1000003)"},
    {"huge", "bigint", "if(n % 2 = 0, 9223372036854775000, -9223372036854775000) + n % 700"},
    {"real", "double", "if(n % 7 = 0, null, (n * 13 % 1001 - 500) / 4)"},
    {"odd", "double", "case n % 9 when 0 then 'NaN' when 1 then 'Infinity' else n % 4 end"},
    {"money", "decimal(9,2)", "n * 37 % 5000 / 4"},
    {"moment", "timestamp", "cast(n * 7919L % 50021 * 1000 as timestamp)"},
    {"word", "string", "if(n % 17 = 0, null, substr('abcdefgh', n % 8 + 1, n % 3))"},
    {"label", "string", "concat('L', n * 101 % 1500)"},
    {"note", "string", "if(n % 19 = 0, null, concat('note ', hex(n * 48271L % 1000003)))"},
    {"numeral", "string", "if(n % 23 = 0, null, n * 3 % 400 - 100)"},
    {"mostly", "string", "if(n % 20000 = 3, '007', n * 7 % 50)"},
    {"dense", "int", "if(n % 29 = 0, null, n * 7 % 21001 - 9000)"},
    {"absent", "int", "null"},
};

class QueryMaker {
 public:
  explicit QueryMaker(uint64_t seed) : random_(seed) {}

  // Its order is total, so that answers compare line by line.
  std::string Query(const std::string& table) {
    const std::string from = fmt::format("FROM {}{}", table, OneIn(4) ? "" : " WHERE " + Test(2));
    Lines outputs;
    if (OneIn(3)) {
      for (size_t i = 1 + random_() % 3; i > 0; --i) outputs.push_back(Any());
      if (OneIn(2)) outputs.emplace_back("id");
      return fmt::format("SELECT {} {} {} LIMIT {}", fmt::join(outputs, ", "), from,
                         OrderBy(outputs.size()), Pick({"1", "10", "3, 100", "3000"}));
    }
    for (size_t i = random_() % 4; i > 0; --i) outputs.push_back(Any());
    const std::string group =
        outputs.empty() ? "" : fmt::format("GROUP BY {}", fmt::join(outputs, ", "));
    for (size_t i = 1 + random_() % 4; i > 0; --i) outputs.push_back(Aggregate());
    return fmt::format("SELECT {} {} {} {} LIMIT 200", fmt::join(outputs, ", "), from, group,
                       OrderBy(outputs.size()));
  }

  // Too long for a top-N. It shows some rows from the middle.
  std::string LongSort(const std::string& table) {
    Lines outputs;
    for (size_t i = 1 + random_() % 3; i > 0; --i) {
      outputs.push_back(
          OneIn(4) ? Any()
                   : Pick({"id", "delay", "dense", "label", "word", "huge", "sparse", "absent"}));
    }
    const bool distinct = OneIn(3);
    if (distinct) outputs.insert(outputs.end(), {"dense", "label"});
    return fmt::format("SELECT {}{} FROM {} WHERE id % 9 > 0 {} LIMIT {}, 2000",
                       distinct ? "DISTINCT " : "", fmt::join(outputs, ", "), table,
                       OrderBy(outputs.size()), distinct ? 30'000 : 210'000);
  }

  // Joins of two or three tables, on keys with few partners so that the answers stay small.
  std::string JoinQuery() {
    std::string from = Filtered("a");
    const std::string last = OneIn(2) ? "b" : "c";
    std::string tested = "a";
    for (const std::string alias : {"b", "c"}) {
      const std::string kind =
          Pick({"", "", "", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"});
      from +=
          fmt::format(" {} JOIN {} ON {}{}", kind, Filtered(alias), Match(tested, alias),
                      OneIn(4) ? fmt::format(" AND {}.tiny > 1", OneIn(2) ? alias : tested) : "");
      if (kind.size() < 6 && OneIn(2)) tested = alias;
      if (alias == last) break;
    }
    if (OneIn(2)) from += " WHERE " + TestAcross(tested);
    const std::string key = Pick({"a.tiny", "a.word", tested + ".flag", "a.tiny + 1"});
    const std::string values = fmt::format(
        fmt::runtime(Pick({"count(*)", "count({0}.delay), sum({0}.money), max({0}.note), count(*)",
                           "sum(coalesce({0}.delay, 7))", "sum({0}.id + a.id)", "avg({0}.real)"})),
        OneIn(2) ? "a" : tested);
    if (OneIn(4)) return fmt::format("SELECT {} FROM {}", values, from);
    return fmt::format("SELECT {0}, {1} FROM {2} GROUP BY {0} ORDER BY 1", key, values, from);
  }

 private:
  std::string Filtered(const std::string& alias) {
    const std::string table = Pick({"live", "parted"});
    if (OneIn(3)) return table + " " + alias;
    return fmt::format("(SELECT * FROM {} WHERE {}{}) {}", table,
                       OneIn(2) ? Test(1) : Pick({"id % 50 = 1", "label = 'L7'", "id < 900"}),
                       OneIn(8) ? " ORDER BY id LIMIT 500" : "", alias);
  }

  // One side is always unique.
  std::string Match(const std::string& one, const std::string& other) {
    const std::string pattern =
        Pick({"{}.id = {}.id", "{}.dense = {}.id", "{}.delay = {}.id", "{}.id = {}.scattered",
              "{}.id = {}.delay", "{}.note = {}.note", "cast({}.numeral as int) = {}.id",
              "{}.moment = {}.moment", "{}.id + 3 = {}.id", "{}.delay - 1 = {}.id + 2"});
    return fmt::format(fmt::runtime(pattern), one, other);
  }

  std::string TestAcross(const std::string& alias) {
    const std::string inner = fmt::format("FROM {} WHERE", Filtered("s"));
    switch (random_() % 6) {
      case 0:
        return fmt::format(
            "{}EXISTS (SELECT 1 {} {}{})", Pick({"", "NOT "}), inner, Match(alias, "s"),
            Pick({"", " AND s.delay <> a.delay", " AND s.flag AND a.real < s.real"}));
      case 1:
        return fmt::format("{}.id {}IN (SELECT s.dense {} s.tiny < 4{})", alias, Pick({"", "NOT "}),
                           inner, Pick({"", " GROUP BY s.dense HAVING count(*) > 1"}));
      case 2:
        return fmt::format("a.tiny < (SELECT {} {} {})", Pick({"count(*) + 2", "max(s.tiny)"}),
                           inner, OneIn(2) ? Match(alias, "s") : "s.flag");
      case 3:
        return fmt::format("a.flag OR {}.id IN (SELECT s.id {} s.tiny = 2)", alias, inner);
      case 4:
        return fmt::format(
            "(a.flag AND a.tiny = 1 AND {0}.word = 'a') OR "
            "(a.flag AND {0}.delay {1})",
            alias, Pick({"< 0", "is null"}));
      default:
        return alias + Pick({".id is null", ".delay > 100"});
    }
  }

  bool OneIn(uint64_t count) { return random_() % count == 0; }
  std::string Pick(const Lines& choices) { return choices[random_() % choices.size()]; }
  std::string Comparison() { return Pick({"=", "<>", "<", "<=", ">", ">=", "<=>"}); }
  std::string Constant() { return Pick({"0", "1", "3", "-7", "40", "150", "20000", "2.5"}); }

  std::string Number(int depth) {
    if (depth == 0 || OneIn(2)) {
      return Pick({"id", "tiny", "clustered", "delay", "sparse", "scattered", "real", "absent",
                   "dense", "cast(numeral as int)", "cast(numeral as tinyint)",
                   "cast(mostly as int)", "cast(numeral as double)", "length(note)"});
    }
    const std::string left = Number(depth - 1);
    if (OneIn(4)) return fmt::format("if({}, {}, {})", Test(0), left, Pick({"null", "1", "delay"}));
    return fmt::format("({} {} {})", left, Pick({"+", "-", "%"}), OneIn(2) ? Number(0) : "3");
  }

  std::string Text() {
    return Pick({"word", "label", "note", "numeral", "mostly", "concat(word, tiny)", "upper(word)",
                 "substr(note, 1, 6)", "cast(id as string)"});
  }

  std::string Any() {
    if (OneIn(5)) return Pick({"flag", "huge", "odd", "money", "moment"});
    return OneIn(2) ? Text() : Number(1);
  }

  std::string Test(int depth) {
    if (depth > 0 && !OneIn(3)) {
      return fmt::format("{}({} {} {})", OneIn(6) ? "not " : "", Test(depth - 1),
                         Pick({"and", "or"}), Test(depth - 1));
    }
    switch (random_() % 8) {
      case 0:
        return Any() + Pick({" is null", " is not null"});
      case 1:
        return fmt::format("{} between {} and {}", Number(0), Constant(), Constant());
      case 2:
        return fmt::format("{} in (1, 3, 5, 8, 13, 21, 34, 55, {})", Number(0),
                           Pick({"2", "null"}));
      case 3:
        return fmt::format("{} {} '{}'", Text(), Comparison(),
                           Pick({"", "b", "L7", "12", "note 8"}));
      case 4:
        if (OneIn(3)) {
          return fmt::format("{} {}in ('L7', 'L70', 'L1499', 'L0', 'L', '12', {})", Text(),
                             Pick({"", "not "}), Pick({"'M'", "null"}));
        }
        return fmt::format("{} like '{}'", Text(),
                           Pick({"%7", "L1%", "L2%7", "L_3%", "1_", "%c%"}));
      case 5:
        return Pick(
            {"flag", "odd > 2", "money < 99.75", "moment > '1970-01-01 07:00:00'", "id = 77"});
      default:
        return fmt::format("{} {} {}", Number(1), Comparison(), OneIn(3) ? Number(0) : Constant());
    }
  }

  std::string Aggregate() {
    switch (random_() % 7) {
      case 6:
        if (OneIn(2)) return fmt::format("sum(case when {} then {} end)", Test(1), Number(0));
        return fmt::format("{}if({}, {}, null))", Pick({"count(", "count(distinct ", "max("}),
                           Test(1), OneIn(4) ? "1" : Any());
      case 5:
        return Pick({"sum(money * money * huge)", "sum(cast(scattered as int) * 99991)",
                     "percentile_cont(0.25) within group (order by real)",
                     "percentile_cont(0.5) within group (order by odd)",
                     "round(var_pop(real) + 0.000123, 2)", "isnull(stddev_samp(odd))"});
      case 0:
        return Pick(
            {"count(*)", "count(*)", "sum(money)", "sum(odd)", "avg(numeral)", "avg(huge)"});
      case 1:
        return fmt::format("count({}{})", Pick({"", "distinct "}), Any());
      case 2:
        return fmt::format("{}({})", Pick({"min", "max"}), Any());
      default:
        return fmt::format("{}({}{})", Pick({"sum", "avg"}), OneIn(6) ? "distinct " : "",
                           Number(1));
    }
  }

  std::string OrderBy(size_t outputs) {
    Lines keys;
    for (size_t i = 1; i <= outputs; ++i) {
      keys.push_back(
          fmt::format("{}{}", i, Pick({"", " desc", " nulls first", " desc nulls last"})));
    }
    std::ranges::shuffle(keys, random_);
    return fmt::format("ORDER BY {}", fmt::join(keys, ", "));
  }

  std::mt19937_64 random_;
};

// The two zeros are equal, so either may stand for a group or be its extreme.
Lines WithOneZero(Lines rows) {
  for (std::string& row : rows) {
    row = " " + row + " ";
    for (size_t at = row.find(" -0.0 "); at != std::string::npos; at = row.find(" -0.0 ")) {
      row.erase(at + 1, 1);
    }
  }
  return rows;
}

void MakeTables(TestDatabase& db) {
  Lines declared;
  Lines cells;
  Lines values;
  for (const auto& [name, type, from_n] : kColumns) {
    declared.push_back(fmt::format("`{}` {}", name, type));
    cells.push_back(cells.empty() ? ":key" : fmt::format("f:{}", name));
    values.emplace_back(from_n);
  }
  Lines digits;
  for (int i = 0; i < 260; ++i) digits.push_back(fmt::format("({})", i));
  db.Rows("CREATE TABLE digits (d int)");
  db.Rows(fmt::format("INSERT INTO digits VALUES {}", fmt::join(digits, ", ")));
  db.Rows("CREATE TABLE numbers AS SELECT a.d * 260 + b.d AS n FROM digits a, digits b ORDER BY n");
  db.Rows(
      fmt::format("CREATE TABLE live ({}) {} WITH SERDEPROPERTIES ('hbase.columns.mapping' = '{}')",
                  fmt::join(declared, ", "), kStoredByHBase, fmt::join(cells, ",")));
  db.Rows(fmt::format("INSERT INTO live SELECT {} FROM numbers", fmt::join(values, ", ")));
  db.Rows("SELECT count(*) FROM live");
  values.front() = "n - 3";
  for (const int every : {19, 400, 9000}) {
    db.Rows(fmt::format("INSERT INTO live SELECT {} FROM numbers WHERE n % {} = 0",
                        fmt::join(values, ", "), every));
    db.Rows("SELECT count(*) FROM live");
  }

  // The partition column goes last.
  std::rotate(declared.begin() + 3, declared.begin() + 4, declared.end());
  std::rotate(values.begin() + 3, values.begin() + 4, values.end());
  db.Rows(fmt::format("CREATE TABLE parted ({}) PARTITIONED BY ({})",
                      fmt::join(declared.begin(), declared.end() - 1, ", "), declared.back()));
  db.Rows(fmt::format("INSERT INTO parted SELECT {} FROM numbers WHERE n < 40000",
                      fmt::join(values, ", ")));
}

uint64_t QueryCount(uint64_t usual) {
  const char* wanted = std::getenv("COLONNADE_TEST_QUERIES");  // For a longer run.
  return wanted != nullptr ? std::stoul(wanted) : usual;
}

TEST(RandomQueries, KernelsAgreeWithDuckDb) {
  TestDatabase db;
  MakeTables(db);
  for (uint64_t seed = 0; seed < QueryCount(500); ++seed) {
    const std::string query = QueryMaker(seed).Query(seed % 3 == 0 ? "parted" : "live");
    SCOPED_TRACE(query);
    ASSERT_THAT(db.Rows("EXPLAIN " + query), testing::Contains(testing::HasSubstr("kernels")));
    ASSERT_EQ(WithOneZero(db.Rows(query)), WithOneZero(db.RowsFromDuck(query)));
  }
}

TEST(RandomQueries, OptimisedJoinsAgreeWithPlainOnes) {
  TestDatabase db;
  MakeTables(db);
  for (uint64_t seed = 0; seed < QueryCount(150); ++seed) {
    const std::string query = QueryMaker(seed).JoinQuery();
    SCOPED_TRACE(query);
    ASSERT_EQ(db.Rows(query), db.RowsFromDuck(query));
  }
}

TEST(RandomQueries, LongSortsAgreeWithDuckDb) {
  TestDatabase db;
  MakeTables(db);
  db.Rows("CREATE TABLE many AS SELECT l.*, d FROM live l, digits WHERE d < 4");
  size_t on_kernels = 0;
  for (uint64_t seed = 0; seed < QueryCount(24); ++seed) {
    const std::string query = QueryMaker(seed).LongSort("many");
    SCOPED_TRACE(query);
    ASSERT_TRUE(WithOneZero(db.Rows(query)) == WithOneZero(db.RowsFromDuck(query)));
    on_kernels += db.Rows("EXPLAIN ANALYZE " + query).front() == "Engine: kernels" ? 1 : 0;
  }
  EXPECT_GT(on_kernels, 8);
}

TEST(ExplainAnalyze, TellsWhatEachScanPrunedAndKept) {
  TestDatabase db;
  MakeTables(db);
  using testing::Contains;
  using testing::HasSubstr;
  EXPECT_THAT(
      db.Rows("EXPLAIN ANALYZE SELECT sum(id) FROM parted WHERE clustered = 1 AND tiny = 0"),
      AllOf(Contains("Engine: kernels"), Contains("Rows: 1"),
            Contains(HasSubstr("[40000 rows, 31000 pruned, 1800 kept]"))));
  EXPECT_THAT(db.Rows("EXPLAIN ANALYZE SELECT a.word FROM parted a JOIN numbers ON n = id "
                      "WHERE id BETWEEN 0 AND 9"),
              AllOf(Contains("Engine: duckdb"), Contains("Rows: 10"),
                    Contains(HasSubstr("[67600 rows, 51216 pruned, 10 kept for the join]"))));
  EXPECT_THAT(db.Rows("EXPLAIN ANALYZE SELECT word FROM (SELECT d + 5 AS next FROM digits) s "
                      "LEFT JOIN parted ON id = next"),
              Contains(HasSubstr(" 260 kept for the join]")));
  EXPECT_THAT(
      db.Rows("EXPLAIN ANALYZE SELECT d, count(*) FROM parted JOIN digits ON tiny = d GROUP BY d"),
      AllOf(Contains("Engine: kernels and duckdb"), Contains(HasSubstr("condensed"))));
}

TEST(TopRows, SkipBlocksWithNullsOnlyIfTheFilterRejectsNulls) {
  TestDatabase db;
  MakeTables(db);
  db.Rows(
      "CREATE TABLE t AS SELECT v AS plain, v div 100 AS coded, cast(v AS string) AS spelt "
      "FROM (SELECT n, if(n % 7 = 0, null, n) AS v FROM numbers ORDER BY n) s");
  const auto top = [](const std::string& key, const std::string& filter) {
    return fmt::format("SELECT {0} FROM t WHERE {1} ORDER BY {0} DESC NULLS FIRST LIMIT 2", key,
                       filter);
  };
  for (const std::string& query : {top("plain", "plain IS NOT NULL"), top("coded", "coded <> 5"),
                                   top("cast(spelt AS int)", "spelt IS NOT NULL")}) {
    EXPECT_THAT(db.Rows("EXPLAIN ANALYZE " + query),
                testing::Contains(testing::ContainsRegex(" 655.. pruned")));
    EXPECT_EQ(db.Rows(query), db.RowsFromDuck(query));
  }
  for (const std::string& query :
       {top("plain", "plain > 5 OR coded IS NULL"), top("coded", "NOT (coded <=> 5)"),
        top("cast(spelt AS smallint)", "spelt IS NOT NULL")}) {
    EXPECT_EQ(db.Rows(query), (Lines{"NULL", "NULL"})) << query;
  }
}

TEST(RandomQueries, GroupsThatOutgrowTheMemorySettingGoToDuckDb) {
  TestDatabase db(size_t{128} << 20);
  MakeTables(db);
  EXPECT_EQ(db.Rows("SELECT count(*), sum(c) FROM (SELECT concat(repeat('x', 200), id), count(*) c "
                    "FROM parted GROUP BY concat(repeat('x', 200), id)) g"),
            Lines{"40000 | 40000"});
}

}  // namespace
}  // namespace colonnade
