// cells(...) and FOR SYSTEM_TIME AS OF, on tables that keep changing.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <random>
#include <thread>

#include "cells/wide_table.h"
#include "database/test_database.h"
#include "types/calendar.h"

namespace colonnade {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Streamed : public testing::Test, public TestDatabase {
 protected:
  std::shared_ptr<WideTable> CreateMapped(std::string_view history) {
    Rows(fmt::format(
        "CREATE TABLE t (k string, v int) {} WITH SERDEPROPERTIES ('hbase.columns.mapping' = "
        "':key,f:v') TBLPROPERTIES ('colonnade.history.seconds' = '{}')",
        kStoredByHBase, history));
    return warehouse().FindWideTable({"default", "t"});
  }

  static std::string AsOf(int64_t time) {
    std::string text;
    AppendTimestamp(text, time);
    return fmt::format("t FOR SYSTEM_TIME AS OF '{}'", text);
  }

  size_t Pick(size_t count) { return random_() % count; }

 private:
  std::mt19937 random_{7};
};

// With DuckDB forced no condition reaches the scan, so the two agree only if none loses a cell.
TEST_F(Streamed, ConditionsInTheScanChangeNoAnswer) {
  const auto table = warehouse().CreateWideTable(
      {"default", "w"},
      {.families = {{.name = "b", .max_versions = 3}, {.name = "a", .group = 1}, {.name = "ab"}},
       .groups = {{"one"}, {"two"}}});
  const Lines names = {"a", "ab", "b", "", "b1", "é"};
  std::vector<RowMutation> rows(30'000);
  for (RowMutation& row : rows) {
    row.key = names[Pick(3)] + (Pick(50) == 0 ? "" : std::to_string(Pick(2000)));
    row.Put(names[Pick(3)], names[Pick(6)], std::to_string(Pick(100)), static_cast<int>(Pick(9)));
  }
  table->Apply(rows);
  table->Compact();

  size_t cells = 0;
  for (const auto cursor = table->Scan({}, {.versions = 0}); cursor->Next() != nullptr;) ++cells;
  EXPECT_EQ(Rows("SELECT count(*) FROM cells('w')"), Lines{std::to_string(cells)});

  const Lines columns = {"row", "family", "qualifier"};
  const Lines tests = {"= '{}'",  "< '{}'",     "<= '{}'",         "> '{}'",
                       ">= '{}'", "LIKE '{}%'", "IN ('{}', 'b1')", "<> '{}'"};
  const auto term = [&] {
    return columns[Pick(3)] + " " + fmt::format(fmt::runtime(tests[Pick(8)]), names[Pick(6)]);
  };
  const Lines shapes = {
      "SELECT family, count(*), sum(timestamp), max(row), count(DISTINCT value) FROM cells('w') "
      "WHERE {} GROUP BY family ORDER BY family",
      "SELECT * FROM cells('w', 2) WHERE {} ORDER BY value, row, family, qualifier, 4 LIMIT 50",
      "SELECT * FROM cells('w') WHERE {} LIMIT 2100, 20"};
  for (int i = 0; i < 90; ++i) {
    std::string condition = term();
    for (size_t more = Pick(3); more > 0; --more) {
      condition += Pick(3) == 0 ? " OR " : " AND ";
      condition += term();
    }
    const std::string sql = fmt::format(fmt::runtime(shapes[i % 3]), condition);
    ASSERT_EQ(Rows("EXPLAIN " + sql).front(), "Engine: kernels");
    ASSERT_EQ(Rows(sql), RowsFromDuck(sql)) << sql;
  }
}

TEST_F(Streamed, ThePastIsWhatAQuerySawThen) {
  const auto table = CreateMapped("1000");
  std::map<int64_t, Lines> seen;
  for (int step = 0; step < 40; ++step) {
    nanos += kNanosPerSecond;
    const std::string key = std::to_string(Pick(8));
    if (Pick(4) == 0) {
      const RowMutation row = RowMutation{key}.Delete(Op::kDeleteRow);
      table->Apply({&row, 1});
    } else {
      Rows(fmt::format("INSERT INTO t VALUES ('{}', {})", key, step));
    }
    nanos += kNanosPerSecond;
    seen[nanos] = Rows("SELECT * FROM t WHERE k > '1' ORDER BY k");
  }
  table->Compact();
  nanos += kNanosPerSecond;
  for (const auto& [time, rows] : seen) {
    const std::string sql = fmt::format("SELECT * FROM {} WHERE k > '1' ORDER BY k", AsOf(time));
    EXPECT_EQ(Rows(sql), rows) << sql;
    EXPECT_EQ(RowsFromDuck(sql), rows) << sql;
  }
}

TEST_F(Streamed, ATimeThatIsNotKeptIsRefused) {
  const auto refused = [&](int64_t time) {
    EXPECT_THAT([&] { Rows("SELECT * FROM " + AsOf(time) + " WHERE k = 'a' AND k = 'b'"); },
                ThrowsMessage<Error>(HasSubstr("history")));
  };
  CreateMapped("0");
  Rows("INSERT INTO t VALUES ('a', 1)");
  const int64_t undeclared = nanos += kNanosPerSecond;
  refused(undeclared);

  nanos += kNanosPerSecond;
  Rows("ALTER TABLE t SET TBLPROPERTIES ('colonnade.history.seconds' = '60')");
  const int64_t declared = nanos += kNanosPerSecond;
  nanos += kNanosPerSecond;
  Rows("INSERT INTO t VALUES ('a', 2)");
  Open();
  refused(undeclared);
  EXPECT_EQ(Rows("SELECT old.v, t.v FROM " + AsOf(declared) + " old JOIN t USING (k)"),
            Lines{"1 | 2"});
  nanos += 60 * kNanosPerSecond;
  refused(declared);
}

TEST_F(Streamed, CellsAndMirrorsAreReadAtOneSnapshot) {
  const auto table = CreateMapped("0");
  const std::jthread writer([&](const std::stop_token& stop) {
    for (int i = 0; !stop.stop_requested(); ++i) {
      const RowMutation row = RowMutation{std::to_string(i % 50)}.Put("f", "v", std::to_string(i));
      table->Apply({&row, 1}, Durability::kRelaxed);
    }
  });
  for (int i = 0; i < 30; ++i) {
    ASSERT_EQ(Rows("SELECT k, v FROM t EXCEPT SELECT row, cast(value AS int) FROM cells('t')"),
              Lines());
  }
}

}  // namespace
}  // namespace colonnade
