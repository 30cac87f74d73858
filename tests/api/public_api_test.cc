// Uses nothing but the public headers, on a folder and through a server.

#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <string>
#include <thread>
#include <vector>

#include "api/test_server.h"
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

enum class Reach : uint8_t { kFolder, kUrl };

class Api : public testing::TestWithParam<Reach> {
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
  const std::unique_ptr<TestServer> server =
      GetParam() == Reach::kUrl ? std::make_unique<TestServer>(folder.path()) : nullptr;
  std::shared_ptr<Database> database =
      Database::Open(server ? server->url() : folder.path().string());
  const TableOptions options = {
      .families = {{.name = "f", .max_versions = 3}, {.name = "g", .access_group = "apart"}}};
  std::shared_ptr<Table> table = database->CreateTable("t", options);
  std::unique_ptr<Session> session = database->NewSession();
};

TEST_P(Api, DescribesAStatementWithoutRunningIt) {
  session->Execute("CREATE TABLE s (n INT)");
  const StatementDescription query = session->Describe("SELECT n, ? AS p FROM s LIMIT ?");
  EXPECT_EQ(query.parameter_count, 2);
  EXPECT_EQ(query.result->columns().at(0).type, "int");
  EXPECT_FALSE(query.result->Next());
  EXPECT_EQ(session->Describe("SELECT ?", {1.5}).result->columns().at(0).type, "double");
  EXPECT_EQ(session->Describe("SHOW TABLES LIKE ?").result->columns().size(), 1);
  EXPECT_TRUE(session->Describe("DROP TABLE s").result->columns().empty());
  EXPECT_THAT(Column("SHOW TABLES"), ElementsAre("s"));
  EXPECT_THROW(session->Describe("SELECT missing FROM s"), Error);
}

TEST_P(Api, TakesADecimalParameterExactlyOrNotAtAll) {
  const std::string longest(38, '9');
  EXPECT_THAT(
      Column("SELECT explode(array(string(?), string(?), string(?), string(?)))",
             {DecimalText{"-12.5"}, DecimalText{"1.5E+3"}, DecimalText{"0"}, DecimalText{longest}}),
      ElementsAre("-12.5", "1500", "0", longest));
  for (const std::string& text :
       Texts{"", "-", "NaN", "1 ", "1.2.3", "1e-39", "1e38", longest + ".1"}) {
    EXPECT_THROW(session->Execute("SELECT ?", {DecimalText{text}}), Error) << text;
  }
}

TEST_P(Api, IngestsAnotherSessionsResult) {
  ArrowArrayStream stream{};
  database->NewSession()
      ->Execute("SELECT row FROM cells('t')")
      ->ExportArrow(stream, ArrowTime::kNanoseconds, 3);
  EXPECT_EQ(session->Ingest("copy", stream), 5);
  EXPECT_EQ(stream.release, nullptr);
  EXPECT_THAT(Column("SELECT * FROM copy"), ElementsAre("a", "a", "a", "b", "c"));
}

INSTANTIATE_TEST_SUITE_P(, Api, testing::Values(Reach::kFolder, Reach::kUrl), [](const auto& test) {
  return test.param == Reach::kUrl ? "Url" : "Folder";
});

TEST_P(Api, GetsRows) {
  const Row row = table->Get("a", {.versions = 0});
  table->DeleteRow("a");
  EXPECT_THAT(Listed(row.cells), ElementsAre("a f:x new", "a f:x old", "a g:y 1"));
  EXPECT_EQ(row.Value("f", "x"), "new");
  EXPECT_EQ(row.Value("g", "x"), std::nullopt);
  EXPECT_TRUE(table->Get("a").cells.empty());
  EXPECT_EQ(table->Get("b").Value("f", "x"), "");
  EXPECT_EQ(ErrorOf([&] { table->Get("b", {.columns = {{"h"}}}); }), ErrorCode::kNotFound);
}

TEST_P(Api, MultiGetKeepsTheOrderOfItsKeys) {
  std::vector<Texts> rows;
  for (const Row& row :
       table->MultiGet(Texts{"c", "b", "aa", "a", "c", ""}, {.columns = {{"g"}}})) {
    rows.push_back(Listed(row.cells));
  }
  EXPECT_EQ(rows, (std::vector<Texts>{{"c g:y 3"}, {}, {}, {"a g:y 1"}, {"c g:y 3"}, {}}));
  EXPECT_TRUE(table->MultiGet({}).empty());
}

TEST_P(Api, Scans) {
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

TEST_P(Api, AFailedBatchChangesNothing) {
  const std::vector rows = {RowMutation{"d"}.Put("f", "x", "1"), RowMutation{""}.Put("f", "x", "")};
  EXPECT_EQ(ErrorOf([&] { table->Batch(rows); }), ErrorCode::kInvalid);
  EXPECT_TRUE(table->Get("d").cells.empty());
}

TEST_P(Api, ChangesCellsAtomically) {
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

TEST_P(Api, ATableFollowsChangesToItsDefinition) {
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

TEST_P(Api, NamespacesAreSqlDatabases) {
  database->CreateNamespace("Web");
  database->CreateTable("Web:t", options)->Put("page", "f", "x", "1");
  EXPECT_THAT(database->ListNamespaces(), ElementsAre("Web", "default"));
  EXPECT_THAT(database->ListTables("Web"), ElementsAre("t"));
  EXPECT_THAT(Column("SELECT row FROM cells('web:t')"), ElementsAre("page"));
  EXPECT_EQ(ErrorOf([&] { database->CreateTable("Web:t", options); }), ErrorCode::kAlreadyExists);
  EXPECT_EQ(ErrorOf([&] { database->CreateTable("u", {}); }), ErrorCode::kInvalid);
  EXPECT_EQ(ErrorOf([&] { database->DropNamespace("Web"); }), ErrorCode::kInvalid);
}

TEST_P(Api, TheLastObjectClosesTheDatabase) {
  std::optional<Scanner> scanner = table->Scan({.rows = {"c"}});
  auto rows = session->Execute("SELECT count(*) FROM cells('t') a JOIN cells('t') b USING (row)");
  database.reset();
  table.reset();
  session.reset();
  ASSERT_TRUE(rows->Next());
  EXPECT_EQ(rows->Integer(0), 11);
  rows.reset();
  // A served folder is reached through its server.
  EXPECT_EQ(ErrorOf([&] { Database::Open(folder.path()); }),
            server ? std::nullopt : std::optional(ErrorCode::kConflict));
  EXPECT_THAT(Listed(*scanner), ElementsAre("c g:y 3"));
  scanner.reset();
  EXPECT_EQ(Database::Open(folder.path())->OpenTable("t")->Get("c").Value("g", "y"), "3");
}

TEST_P(Api, ParametersKeepTheirTypes) {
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

TEST_P(Api, AParameterIsNeverReadAsSql) {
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

TEST_P(Api, AFailedResultDoesNotLookFinished) {
  const auto rows = session->Execute("SELECT * FROM cells('t')");
  session->Cancel();
  EXPECT_EQ(ErrorOf([&] { rows->Next(); }), ErrorCode::kCancelled);
  EXPECT_THAT(Column("SELECT 1"), ElementsAre("1"));
  EXPECT_EQ(ErrorOf([&] { rows->Next(); }), ErrorCode::kCancelled);
}

TEST_P(Api, CellsKeepEveryField) {
  table->Apply({"e", {{.family = "f", .value = "gone", .timestamp = 1, .ttl_millis = 1}}});
  EXPECT_TRUE(table->Get("e").cells.empty());
  const std::vector<RowMutation> rows = {
      {"e", {{.op = Op::kIncrement, .family = "g", .amount = 258}}}};
  const std::vector<CellResult> results = table->Batch(rows);
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0].value, std::string("\0\0\0\0\0\0\1\2", 8));
  EXPECT_EQ(table->Get("e").cells.at(0).timestamp, results[0].timestamp);

  table->Apply(RowMutation{"a"}.Delete(Op::kDeleteVersion, "f", "x", 2));
  Texts cells;
  for (const Cell& cell : table->Get("a", {.versions = 0, .raw = true}).cells) {
    cells.push_back(fmt::format("{} {} {} {}", cell.starts_row, cell.family_id, cell.timestamp,
                                cell.op == Op::kDeleteVersion ? "marker" : cell.value));
  }
  EXPECT_THAT(cells, ElementsAre("true 1 2 marker", "false 1 1 old", "false 2 2 1"));
}

TEST_P(Api, ALongScanSkipsRowsOfAnyLength) {
  database->TruncateTable("t");
  const auto cells_of = [](int row) { return row % 50 == 0 ? 3000 : 1 + row % 7; };
  const auto cells_read = [&](int row) { return row % 4 == 0 ? 1 : cells_of(row); };
  const std::string value(200, 'v');
  std::vector<RowMutation> rows;
  Texts expected;
  for (int i = 1000; i < 1400; ++i) {
    RowMutation& row = rows.emplace_back(std::to_string(i));
    for (int j = 0; j < cells_of(i); ++j) {
      row.Put("f", std::to_string(1000 + j), value);
      if (j < cells_read(i)) expected.push_back(row.key + row.cells.back().qualifier + value);
    }
  }
  table->Batch(rows);

  // One that is given up midway must not disturb the next.
  for (const size_t wanted : {expected.size() / 2, expected.size() + 1}) {
    Texts found;
    Scanner scanner = table->Scan();
    for (const Cell& cell : scanner) {
      found.push_back(fmt::format("{}{}{}", cell.row, cell.qualifier, cell.value));
      if (found.size() == wanted) break;
      if (std::stoi(std::string(cell.row)) % 4 == 0) scanner.SkipRow();
    }
    ASSERT_EQ(found.size(), std::min(wanted, expected.size()));
    EXPECT_TRUE(std::equal(found.begin(), found.end(), expected.begin()));
  }
}

void MakeNumbers(Session& session) {
  session.Execute("CREATE TABLE digits (d int)");
  session.Execute("INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)");
  session.Execute(
      "CREATE TABLE numbers AS SELECT a.d * 10000 + b.d * 1000 + c.d * 100 + d.d * 10 + e.d AS n "
      "FROM digits a, digits b, digits c, digits d, digits e");
}

TEST_P(Api, LongResultsOfOneSessionInterleave) {
  MakeNumbers(*session);
  const char* query = "SELECT n, if(n % 3 = 0, NULL, concat('#', n)) FROM numbers ORDER BY n";
  const auto first = session->Execute(query);
  auto second = session->Execute(query);
  for (int n = 0; n < 100'000; ++n) {
    if (n == 70'000) second.reset();
    if (n % 30'000 == 0) {
      EXPECT_THAT(Column("SELECT ?", {n}), ElementsAre(std::to_string(n)));
    }
    for (ResultSet* rows : {first.get(), second.get()}) {
      if (rows == nullptr) continue;
      ASSERT_TRUE(rows->Next());
      ASSERT_EQ(rows->Integer(0), n);
      ASSERT_EQ(rows->Text(1).value_or("NULL"), n % 3 == 0 ? "NULL" : fmt::format("#{}", n));
    }
  }
  EXPECT_FALSE(first->Next());
}

TEST_P(Api, AnotherThreadCancelsARunningQuery) {
  MakeNumbers(*session);
  {
    // It cannot know when the query has begun.
    const std::jthread canceller([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        session->Cancel();
      }
    });
    EXPECT_EQ(ErrorOf([&] { Column("SELECT max(a.n * b.n % 7) FROM numbers a, numbers b"); }),
              ErrorCode::kCancelled);
  }
  EXPECT_THAT(Column("SELECT count(*) FROM numbers"), ElementsAre("100000"));
}

}  // namespace
}  // namespace colonnade
