#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "database/test_database.h"

namespace colonnade {
namespace {

std::set<std::filesystem::path> SegmentFilesOf(const TestDatabase& db) {
  const std::filesystem::directory_iterator files(db.folder() / "segments");
  return {begin(files), end(files)};
}

// Enough rows for a segment to get a file.
constexpr const char* kManyRows =
    "WITH d AS (SELECT col1 AS n FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) v) "
    "SELECT a.n * 1000 + b.n * 100 + c.n * 10 + d.n AS n, rand() AS r FROM d a, d b, d c, d";

std::optional<ErrorCode> FailureOf(SqlSession& session, const std::string& sql) {
  try {
    RowsOf(session.Execute(sql));
    return std::nullopt;
  } catch (const Error& error) {
    return error.code();
  }
}

TEST(CatalogTest, TemporaryTablesArePrivateAndGoWithTheirSession) {
  TestDatabase db;
  {
    SqlSession other(db.database());
    other.Execute(fmt::format("CREATE TEMPORARY TABLE t AS {}", kManyRows));
    EXPECT_EQ(SegmentFilesOf(db).size(), 1);
    EXPECT_EQ(FailureOf(db.session(), "SELECT * FROM t"), ErrorCode::kNotFound);
    EXPECT_EQ(db.Rows("SHOW TABLES"), Lines{});
  }
  EXPECT_THAT(SegmentFilesOf(db), testing::IsEmpty());
}

TEST(CatalogTest, ACrashLeavesNoTemporaryTable) {
  TestDatabase db;
  db.Rows(fmt::format("CREATE TEMPORARY TABLE t AS {}", kManyRows));
  // What the disk holds while the session lives.
  TestDatabase crashed;
  crashed.Close();
  std::filesystem::remove_all(crashed.folder());
  std::filesystem::copy(db.folder(), crashed.folder(), std::filesystem::copy_options::recursive);
  EXPECT_EQ(SegmentFilesOf(crashed).size(), 1);
  crashed.Open();
  EXPECT_EQ(crashed.Rows("SHOW TABLES"), Lines{});
  EXPECT_THAT(SegmentFilesOf(crashed), testing::IsEmpty());
}

TEST(CatalogTest, SmallChangesRewriteNoSegment) {
  TestDatabase db;
  db.Rows("CREATE TABLE t (n int, r double) PARTITIONED BY (p int)");
  db.Rows(fmt::format("INSERT INTO t PARTITION (p = 1) {}", kManyRows));
  const auto files = SegmentFilesOf(db);
  ASSERT_EQ(files.size(), 1);
  for (const char* sql :
       {"ALTER TABLE t ADD COLUMNS (s string)", "ALTER TABLE t CHANGE n m bigint",
        "UPDATE t SET s = 'x' WHERE m < 10", "DELETE FROM t WHERE m >= 9000",
        "ALTER TABLE t PARTITION (p = 1) RENAME TO PARTITION (p = 2)", "CREATE TABLE u LIKE t",
        "ALTER TABLE u EXCHANGE PARTITION (p = 2) WITH TABLE t", "DROP TABLE t"}) {
    db.Rows(sql);
    db.Open();
    EXPECT_EQ(SegmentFilesOf(db), files) << sql;
  }
  EXPECT_EQ(db.Rows("SELECT p, count(*), count(s) FROM u GROUP BY p"), Lines{"2 | 9000 | 10"});
  db.Rows("DELETE FROM u WHERE m >= 6000");
  EXPECT_THAT(SegmentFilesOf(db), testing::Not(testing::Contains(*files.begin())));
}

TEST(CatalogTest, ShowCreateTableRunsAgainAfterReopening) {
  TestDatabase db;
  db.Rows(
      "CREATE EXTERNAL TABLE t (`a``b` int NOT NULL NORELY COMMENT 'it\\'s', s struct<`from`:int>, "
      "d date DEFAULT current_date, PRIMARY KEY (d) DISABLE, CHECK (s.`from` > 0)) COMMENT 'c\\n' "
      "PARTITIONED BY (p int DEFAULT 1) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' "
      "STORED AS TEXTFILE TBLPROPERTIES ('k' = 'v')");
  db.Rows(
      "CREATE VIEW v COMMENT 'c' PARTITIONED ON (p) TBLPROPERTIES ('k' = 'v') AS\nSELECT 1,\np "
      "FROM t");
  for (const auto& [name, drop] : {std::pair("t", "DROP TABLE t"), std::pair("v", "DROP VIEW v")}) {
    const std::string show = fmt::format("SHOW CREATE TABLE {}", name);
    const Lines text = db.Rows(show);
    db.Open();
    EXPECT_EQ(db.Rows(show), text);
    db.Rows(drop);
    db.Rows(fmt::to_string(fmt::join(text, "\n")));
    EXPECT_EQ(db.Rows(show), text);
  }
}

TEST(CatalogTest, EachStatementNeedsItsRight) {
  TestDatabase db;
  const auto mapping = [](std::string_view name) {
    return fmt::format(
        "CREATE EXTERNAL TABLE {} (k string, n int) {} WITH SERDEPROPERTIES "
        "('hbase.columns.mapping' = ':key,f:n', 'hbase.table.name' = 'secret:w')",
        name, kStoredByHBase);
  };
  for (const char* sql :
       {"CREATE DATABASE secret", "CREATE TABLE t (n int) PARTITIONED BY (p int)",
        "CREATE TABLE secret.t (n int)", "CREATE VIEW v AS SELECT * FROM secret.t"}) {
    db.Rows(sql);
  }
  db.Rows(mapping("m"));
  const auto user = [](Right right) { return Access{.user = "u", .grants = {{"default", right}}}; };
  SqlSession reader(db.database(), user(Right::kRead));
  SqlSession writer(db.database(), user(Right::kWrite));
  SqlSession admin(db.database(), user(Right::kAdmin));
  const auto needs = [](SqlSession& too_weak, SqlSession& strong, const Lines& statements) {
    for (const std::string& sql : statements) {
      EXPECT_EQ(FailureOf(too_weak, sql), ErrorCode::kDenied) << sql;
      EXPECT_EQ(FailureOf(strong, sql), std::nullopt) << sql;
    }
  };
  EXPECT_EQ(RowsOf(reader.Execute("SHOW SCHEMAS")), Lines{"default"});
  needs(reader, writer,
        {"INSERT INTO t VALUES (1, 1)", "UPDATE t SET n = 2", "DELETE FROM t", "TRUNCATE TABLE t",
         "CREATE TEMPORARY TABLE mine (n int)"});
  needs(writer, admin,
        {"CREATE TABLE u (n int)", "ALTER TABLE t ADD PARTITION (p = 2)",
         "ALTER TABLE u RENAME TO x", "DROP TABLE x", "CREATE VIEW w AS SELECT 1", "DROP VIEW w",
         "ALTER DATABASE default SET DBPROPERTIES ('a' = 'b')"});
  needs(admin, db.session(),
        {"SELECT * FROM v", "SELECT * FROM m", mapping("n"), "SHOW TABLES IN secret",
         "ALTER TABLE t RENAME TO secret.u", "CREATE DATABASE other", "DROP DATABASE other"});
}

}  // namespace
}  // namespace colonnade
