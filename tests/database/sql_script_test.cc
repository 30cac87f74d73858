// Runs each script in scripts/ in a new database, once on the default path and once with DuckDB
// forced. A statement ends at a line that ends in `;`. The lines after it say what it must give:
//
//   > a | b    a row, in this order
//   ~ a | b    a row, in any order
//   ! text     an error that contains the text
//   * text     a notice that contains the text
//
// ${scripts} is the folder of the scripts.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "database/test_database.h"

namespace colonnade {
namespace {

namespace fs = std::filesystem;

fs::path ScriptFolder() { return SQL_SCRIPT_FOLDER; }

struct Step {
  size_t line = 0;
  std::string sql;
  Lines rows;
  bool ordered = true;
  std::string error;
  std::string notice;
};

std::vector<Step> ReadScript(const fs::path& path) {
  std::vector<Step> steps;
  std::ifstream file(path);
  std::string line;
  for (size_t number = 1; std::getline(file, line); ++number) {
    if (!steps.empty() && !steps.back().sql.ends_with(';')) {
      steps.back().sql += "\n" + line;
    } else if (line.starts_with('>') || line.starts_with('~')) {
      steps.back().rows.push_back(line.substr(std::min<size_t>(2, line.size())));
      steps.back().ordered = line.starts_with('>');
    } else if (line.starts_with("! ")) {
      steps.back().error = line.substr(2);
    } else if (line.starts_with("* ")) {
      steps.back().notice = line.substr(2);
    } else if (!line.empty() && !line.starts_with("--")) {
      steps.push_back({number, line});
    }
  }
  return steps;
}

void Check(SqlSession& session, const Step& step) {
  try {
    const Result result = session.Execute(step.sql);
    const Lines rows = RowsOf(result);
    EXPECT_EQ(step.error, "") << "It did not fail";
    if (step.ordered) {
      EXPECT_EQ(rows, step.rows);
    } else {
      EXPECT_THAT(rows, testing::UnorderedElementsAreArray(step.rows));
    }
    EXPECT_EQ(result.notices.size(), step.notice.empty() ? 0 : 1);
    EXPECT_THAT(result.notices, testing::Each(testing::HasSubstr(step.notice)));
  } catch (const Error& error) {
    EXPECT_NE(step.error, "") << error.what();
    EXPECT_THAT(error.what(), testing::HasSubstr(step.error));
  }
}

class Sql : public testing::Test, public TestDatabase {};

class SqlScript : public Sql,
                  public testing::WithParamInterface<std::tuple<std::string, std::string>> {};

TEST_P(SqlScript, GivesItsAnswers) {
  const auto& [script, engine] = GetParam();
  Rows("SET colonnade.engine=" + engine);
  Rows("SET hivevar:scripts=" + ScriptFolder().string());
  const fs::path path = ScriptFolder() / (script + ".sql");
  const std::vector<Step> steps = ReadScript(path);
  ASSERT_FALSE(steps.empty());
  for (const Step& step : steps) {
    const testing::ScopedTrace trace(path.c_str(), static_cast<int>(step.line), step.sql);
    Check(session(), step);
  }
}

Lines ScriptNames() {
  Lines names;
  for (const auto& entry : fs::directory_iterator(ScriptFolder())) {
    if (entry.path().extension() == ".sql") names.push_back(entry.path().stem());
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Scripts, SqlScript,
                         testing::Combine(testing::ValuesIn(ScriptNames()),
                                          testing::Values("auto", "duckdb")),
                         [](const auto& info) {
                           return std::get<0>(info.param) + "_" + std::get<1>(info.param);
                         });

TEST_F(Sql, ErrorsCountFromTheStatementsPlaceInItsScript) {
  Rows("SET hivevar:long=1 + 2 + 3");
  const auto fails_at = [](const char* place) {
    return testing::ThrowsMessage<Error>(testing::StartsWith(place));
  };
  EXPECT_THAT([&] { session().Execute("SELECT 'é', x", {7, 11}); },
              fails_at("line 7, column 23: "));
  EXPECT_THAT([&] { session().Execute("SELECT\n${long}, x", {7, 11}); },
              fails_at("line 8, column 10: "));
}

TEST_F(Sql, ALargeInsertKeepsTheLastRowOfEachKey) {
  std::string values = "INSERT INTO numbers VALUES (0)";
  for (int i = 1; i < 50'000; ++i) values += fmt::format(", ({})", i);
  Rows("CREATE TABLE numbers (n int)");
  EXPECT_EQ(session().Execute(values).rows_affected, 50'000);
  Rows(
      "CREATE TABLE latest (k int, n int) STORED BY "
      "'org.apache.hadoop.hive.hbase.HBaseStorageHandler' "
      "WITH SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:n')");
  EXPECT_EQ(session().Execute("INSERT INTO latest SELECT n % 1000, n FROM numbers").rows_affected,
            50'000);
  EXPECT_EQ(Rows("SELECT count(*), min(n), max(n) FROM latest"), Lines{"1000 | 49000 | 49999"});
}

TEST_F(Sql, CancelEndsOneStatementOnly) {
  const Result result = session().Execute("SELECT 1");
  session().Cancel();
  EXPECT_THAT([&] { result.Next(); },
              testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::kCancelled)));
  EXPECT_EQ(Rows("SELECT 2"), Lines{"2"});
}

TEST_F(Sql, ShowCreateTableCanBeRunAgain) {
  for (const char* definition :
       {"(`a b` decimal(5,2) COMMENT 'it\\'s', c char(2)) COMMENT 'x\\ny' PARTITIONED BY (d date) "
        "ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' NULL DEFINED AS '\\\\N' STORED AS "
        "textfile TBLPROPERTIES ('k' = 'v')",
        "(k string, v int) STORED BY 'org.apache.hadoop.hive.hbase.HBaseStorageHandler' WITH "
        "SERDEPROPERTIES ('hbase.columns.mapping' = ':key,f:v#b') "
        "TBLPROPERTIES ('colonnade.history.seconds' = '60')"}) {
    Rows(fmt::format("CREATE TABLE t {}", definition));
    const Lines shown = Rows("SHOW CREATE TABLE t");
    std::string again;
    for (const std::string& line : shown) again += line + "\n";
    Rows("DROP TABLE t");
    Rows(again);
    EXPECT_EQ(Rows("SHOW CREATE TABLE t"), shown);
    Rows("DROP TABLE t");
  }
}

TEST_F(Sql, AUnionMayBeVeryLong) {
  std::string rows = "SELECT 0 AS n";
  for (int i = 1; i <= 1100; ++i) rows += fmt::format(" UNION ALL SELECT {}", i);
  EXPECT_EQ(Rows("SELECT sum(n) FROM (" + rows + ") u"), Lines{"605550"});
}

TEST_F(Sql, AShortStatementCannotAskForAVastPlan) {
  std::string doubling = "WITH t0 AS (SELECT 1 AS a)";
  std::string chain = doubling;
  for (int i = 1; i <= 2000; ++i) {
    if (i <= 40) {
      doubling +=
          fmt::format(", t{0} AS (SELECT * FROM t{1} UNION ALL SELECT * FROM t{1})", i, i - 1);
    }
    chain += fmt::format(", t{} AS (SELECT * FROM t{})", i, i - 1);
  }
  const auto passes_limit =
      testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::kLimit));
  EXPECT_THAT([&] { Rows(doubling + " SELECT * FROM t40"); }, passes_limit);
  EXPECT_THAT([&] { Rows(chain + " SELECT * FROM t2000"); }, passes_limit);
  EXPECT_EQ(Rows(chain + " SELECT * FROM t400"), Lines{"1"});
}

}  // namespace
}  // namespace colonnade
