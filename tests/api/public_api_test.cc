// Uses nothing but the public headers.

#include <gmock/gmock.h>

#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "colonnade/database.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace colonnade {
namespace {

using testing::ElementsAre;
using Texts = std::vector<std::string>;

template <typename Cells>
Texts Listed(Cells&& cells) {
  Texts texts;
  for (const Cell& cell : cells) {
    texts.push_back(fmt::format("{} {}:{} {}", cell.row, cell.family, cell.qualifier, cell.value));
  }
  return texts;
}

class Api : public testing::Test {
 protected:
  Api() {
    const std::vector rows = {
        RowMutation{"a"}.Put("f", "x", "old", 1).Put("f", "x", "new", 2).Put("g", "y", "1", 2),
        RowMutation{"b"}.Put("f", "x", "", 3), RowMutation{"c"}.Put("g", "y", "3", 4)};
    table->Batch(rows);
  }

  Texts Column(const std::string& sql, const std::vector<Parameter>& parameters = {}) {
    Texts texts;
    for (const auto rows = session->Execute(sql, parameters); rows->Next();) {
      texts.emplace_back(rows->Text(0).value_or("NULL"));
    }
    return texts;
  }

  TempDir folder;
  std::shared_ptr<Database> database = Database::Open(folder.path());
  const TableOptions options = {
      .families = {{.name = "f", .max_versions = 3}, {.name = "g", .access_group = "apart"}}};
  std::shared_ptr<Table> table = database->CreateTable("t", options);
  std::unique_ptr<Session> session = database->NewSession();
};

TEST_F(Api, GetsRows) {
  const Row row = table->Get("a", {.versions = 0});
  table->DeleteRow("a");
  EXPECT_THAT(Listed(row.cells), ElementsAre("a f:x new", "a f:x old", "a g:y 1"));
  EXPECT_EQ(row.Value("f", "x"), "new");
  EXPECT_EQ(row.Value("g", "x"), std::nullopt);
  EXPECT_TRUE(table->Get("a").cells.empty());
  EXPECT_EQ(table->Get("b").Value("f", "x"), "");
  EXPECT_EQ(ErrorOf([&] { table->Get("b", {.columns = {{"h"}}}); }), ErrorCode::kNotFound);
}

TEST_F(Api, MultiGetKeepsTheOrderOfItsKeys) {
  std::vector<Texts> rows;
  for (const Row& row :
       table->MultiGet(Texts{"c", "b", "aa", "a", "c", ""}, {.columns = {{"g"}}})) {
    rows.push_back(Listed(row.cells));
  }
  EXPECT_EQ(rows, (std::vector<Texts>{{"c g:y 3"}, {}, {}, {"a g:y 1"}, {"c g:y 3"}, {}}));
  EXPECT_TRUE(table->MultiGet({}).empty());
}

TEST_F(Api, Scans) {
  EXPECT_THAT(Listed(table->Scan({.rows = {"a", "c"}, .direction = Direction::kReverse})),
              ElementsAre("b f:x ", "a f:x new", "a g:y 1"));
  EXPECT_THAT(Listed(table->Scan({.cells = {.columns = {{"f", "x"}}, .max_time = 2}})),
              ElementsAre("a f:x old"));
  EXPECT_THAT(Listed(table->Scan({.filter = "QualifierFilter(=, 'binary:y') AND PageFilter(1)"})),
              ElementsAre("a g:y 1"));
  EXPECT_EQ(ErrorOf([&] { table->Scan({.filter = "Nonsense("}); }), ErrorCode::kInvalid);

  Scanner scanner = table->Scan();
  table->DeleteRow("c");
  EXPECT_EQ(scanner.Next()->row, "a");
  scanner.SkipRow();
  EXPECT_THAT(Listed(scanner), ElementsAre("b f:x ", "c g:y 3"));
}

TEST_F(Api, AFailedBatchChangesNothing) {
  const std::vector rows = {RowMutation{"d"}.Put("f", "x", "1"), RowMutation{""}.Put("f", "x", "")};
  EXPECT_EQ(ErrorOf([&] { table->Batch(rows); }), ErrorCode::kInvalid);
  EXPECT_TRUE(table->Get("d").cells.empty());
}

TEST_F(Api, ChangesCellsAtomically) {
  {
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 20; ++i) table->Increment("n", "g", "hits");
      });
    }
  }
  EXPECT_EQ(table->Increment("n", "g", "hits", -100), -20);
  EXPECT_EQ(table->Append("a", "f", "x", "er"), "newer");
  const RowMutation change = RowMutation{"a"}.Put("f", "x", "newest");
  EXPECT_FALSE(table->CheckAndApply({"f", "x", "new"}, change));
  EXPECT_TRUE(table->CheckAndApply({"f", "x", "newer"}, change));
  EXPECT_EQ(table->Get("a").Value("f", "x"), "newest");
}

TEST_F(Api, ATableFollowsChangesToItsDefinition) {
  EXPECT_EQ(database->DescribeTable("t"), options);
  const TableOptions altered = {.families = {{"f"}, {"h"}}, .history_seconds = 60};
  database->AlterTable("t", altered);
  EXPECT_EQ(database->DescribeTable("t"), altered);
  table->Put("a", "h", "z", "2");
  EXPECT_THAT(Listed(table->Get("a", {.versions = 0}).cells), ElementsAre("a f:x new", "a h:z 2"));

  database->TruncateTable("t");
  table->Put("d", "f", "x", "4");
  EXPECT_THAT(Listed(table->Scan()), ElementsAre("d f:x 4"));
  database->DropTable("t");
  EXPECT_FALSE(database->HasTable("t"));
  EXPECT_EQ(ErrorOf([&] { table->Put("d", "f", "x", "5"); }), ErrorCode::kNotFound);
}

TEST_F(Api, NamespacesAreSqlDatabases) {
  database->CreateNamespace("Web");
  database->CreateTable("Web:t", options)->Put("page", "f", "x", "1");
  EXPECT_THAT(database->ListNamespaces(), ElementsAre("Web", "default"));
  EXPECT_THAT(database->ListTables("Web"), ElementsAre("t"));
  EXPECT_THAT(Column("SELECT row FROM cells('web:t')"), ElementsAre("page"));
  EXPECT_EQ(ErrorOf([&] { database->CreateTable("Web:t", options); }), ErrorCode::kAlreadyExists);
  EXPECT_EQ(ErrorOf([&] { database->CreateTable("u", {}); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { database->DropNamespace("Web"); }), ErrorCode::kInvalid);
}

TEST_F(Api, TheLastObjectClosesTheDatabase) {
  std::optional<Scanner> scanner = table->Scan({.rows = {"c"}});
  auto rows = session->Execute("SELECT count(*) FROM cells('t') a JOIN cells('t') b USING (row)");
  database.reset();
  table.reset();
  session.reset();
  ASSERT_TRUE(rows->Next());
  EXPECT_EQ(rows->Integer(0), 11);
  rows.reset();
  EXPECT_EQ(ErrorOf([&] { Database::Open(folder.path()); }), ErrorCode::kConflict);
  EXPECT_THAT(Listed(*scanner), ElementsAre("c g:y 3"));
  scanner.reset();
  EXPECT_EQ(Database::Open(folder.path())->OpenTable("t")->Get("c").Value("g", "y"), "3");
}

TEST_F(Api, ParametersKeepTheirTypes) {
  using std::chrono::year;
  const std::chrono::sys_days day = year{2024} / 2 / 29;
  const Timestamp time = day + std::chrono::nanoseconds(1);
  const int64_t least = std::numeric_limits<int64_t>::min();
  const auto rows =
      session->Execute("SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, cast(? AS decimal(4, 2))",
                       {nullptr, true, 7, least, 0.5, "é", Binary{{'\0'}}, day, time, "1.25"});
  Texts types;
  for (const ResultColumn& column : rows->columns()) types.push_back(column.type);
  EXPECT_THAT(types, ElementsAre("void", "boolean", "int", "bigint", "double", "string", "binary",
                                 "date", "timestamp", "decimal(4,2)"));
  EXPECT_EQ(ErrorOf([&] { rows->Integer(2); }), ErrorCode::kInvalid);
  ASSERT_TRUE(rows->Next());
  EXPECT_EQ(rows->Integer(0), std::nullopt);
  EXPECT_EQ(rows->Boolean(1), true);
  EXPECT_EQ(rows->Double(2), 7);
  EXPECT_EQ(rows->Integer(3), least);
  EXPECT_EQ(rows->Double(4), 0.5);
  EXPECT_EQ(rows->Text(5), "é");
  EXPECT_EQ(rows->Text(6), std::string(1, '\0'));
  EXPECT_EQ(rows->Time(7), day);
  EXPECT_EQ(rows->Time(8), time);
  EXPECT_EQ(rows->Text(8), "2024-02-29 00:00:00.000000001");
  EXPECT_EQ(rows->Double(9), 1.25);
  EXPECT_EQ(ErrorOf([&] { rows->Integer(5); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { rows->Text(10); }), ErrorCode::kInvalid);
  EXPECT_FALSE(rows->Next());
  EXPECT_FALSE(rows->Next());
  EXPECT_EQ(ErrorOf([&] { rows->Text(5); }), ErrorCode::kInvalid);
}

TEST_F(Api, AParameterIsNeverReadAsSql) {
  const std::string text = "'); DROP TABLE n; -- \\n ${x} ?";
  session->Execute("SET hivevar:x=1");
  session->Execute("CREATE TABLE n (i int, s string)");
  EXPECT_EQ(session->Execute("INSERT INTO n VALUES (?, ?), (? + 1, '?' /* ? */)", {2, text, 0})
                ->rows_affected(),
            2);
  for (const char* engine : {"auto", "duckdb"}) {
    session->Execute(fmt::format("SET colonnade.engine={}", engine));
    EXPECT_THAT(Column("SELECT s FROM n WHERE s IN (?, ?) ORDER BY i", {text, "?"}),
                ElementsAre("?", text));
    EXPECT_THAT(Column("SELECT i FROM n ORDER BY ?, i DESC LIMIT ?", {1, 1}), ElementsAre("2"));
    EXPECT_THAT(Column("SELECT value FROM cells(?) WHERE row = ?", {"t", "c"}), ElementsAre("3"));
  }
  EXPECT_EQ(ErrorOf([&] { Column("SELECT ?, ?", {1}); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { Column("DROP TABLE n", {1}); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { Column("SELECT i FROM ?", {"n"}); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { Column("SELECT i FROM n LIMIT ?", {-1}); }), ErrorCode::kInvalid);
  EXPECT_THAT(Column("SELECT count(*) FROM n"), ElementsAre("2"));
}

TEST_F(Api, AFailedResultDoesNotLookFinished) {
  const auto rows = session->Execute("SELECT * FROM cells('t')");
  session->Cancel();
  EXPECT_EQ(ErrorOf([&] { rows->Next(); }), ErrorCode::kCancelled);
  EXPECT_THAT(Column("SELECT 1"), ElementsAre("1"));
  EXPECT_EQ(ErrorOf([&] { rows->Next(); }), ErrorCode::kCancelled);
}

}  // namespace
}  // namespace colonnade
