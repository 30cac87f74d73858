// Random writes to a wide table that several MAP mappings share. The mirror, a read of named keys
// and a read of the past must all show what a plain model of the cells shows.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "cells/wide_table.h"
#include "database/test_database.h"
#include "support/cell_model.h"
#include "types/calendar.h"

namespace colonnade {
namespace {

TableSchema TagSchema() {
  return {.families = {{.name = "tag", .max_versions = 2},
                       {.name = "seen", .max_versions = 2, .ttl_seconds = 20}},
          .history_seconds = 100'000};
}

class MappedMaps : public testing::TestWithParam<uint64_t> {
 protected:
  // What each mapping shows, by row key.
  struct Shown {
    std::map<std::string, std::string> families;
    Lines prefixed;
  };

  MappedMaps() {
    db_.warehouse().CreateWideTable({"default", "items"}, TagSchema());
    MapItems("families (k string, tags map<string,string>, seen map<string,string>)",
             ":key,tag:,seen:");
    MapItems("prefixed (k struct<a:int,b:int>, p map<int,string>, q string, stamp bigint)",
             ":key,tag:p.*,tag:q,:timestamp");
  }

  void MapItems(const char* table, const char* mapping) {
    db_.Rows(fmt::format(
        "CREATE EXTERNAL TABLE {} {} WITH SERDEPROPERTIES ('hbase.columns.mapping' = '{}', "
        "'hbase.columns.mapping.prefix.hide' = 'true', 'collection.delim' = '/') "
        "TBLPROPERTIES ('hbase.table.name' = 'items')",
        table, kStoredByHBase, mapping));
  }

  int64_t Draw(uint64_t bound) { return static_cast<int64_t>(random_() % bound); }
  std::string DrawKey() { return fmt::format("{}/{}", Draw(5), Draw(6)); }

  void WriteCells() {
    RowMutation row{DrawKey()};
    for (int64_t cells = 1 + Draw(5); cells > 0; --cells) {
      const char* family = Draw(2) == 0 ? "tag" : "seen";
      const int64_t time = Draw(3) == 0 ? db_.nanos / kNanosPerMilli - Draw(25'000) : kNow;
      const std::string qualifier = kQualifiers[Draw(kQualifiers.size())];
      if (Draw(6) == 0) {
        row.Delete(static_cast<Op>(Draw(static_cast<uint64_t>(Op::kPut))), family, qualifier, time);
      } else {
        // A few large values spill the row into chunks.
        row.Put(family, qualifier, std::string(Draw(25) == 0 ? 40'000 : 1, 'a' + Draw(26)), time);
      }
    }
    model_.Apply(row, db_.nanos);
    db_.warehouse().FindWideTable({"default", "items"})->Apply({&row, 1}, Durability::kRelaxed);
  }

  void InsertMap() {
    const std::string key = DrawKey();
    const int64_t entry = 1 + Draw(3);
    db_.Rows(
        fmt::format("INSERT INTO prefixed SELECT named_struct('a', {}, 'b', {}), map({}, 'x', 4, "
                    "NULL), NULL, NULL",
                    key[0], key[2], entry));
    model_.Apply(RowMutation{key}.Put("tag", fmt::format("p{}", entry), "x"), db_.nanos);
  }

  Shown Model() {
    Shown shown;
    for (const std::string& key : model_.Keys()) {
      std::map<std::string, Lines> entries;
      std::string q = "NULL";
      std::optional<int64_t> stamp;
      for (const ModelCell& cell : model_.Get(key, {}, db_.nanos)) {
        entries[cell.family].push_back(fmt::format(R"("{}":"{}")", cell.qualifier, cell.value));
        if (cell.family != "tag" || cell.qualifier < "p" || cell.qualifier > "q") continue;
        stamp = std::max(stamp, std::optional(cell.timestamp));
        if (cell.qualifier == "q") {
          q = cell.value;
        } else if (cell.qualifier != "px") {
          entries["p"].push_back(fmt::format(R"({}:"{}")", cell.qualifier.substr(1), cell.value));
        }
      }
      if (entries.empty()) continue;
      shown.families[key] = fmt::format("{} | {{{}}} | {{{}}}", key, fmt::join(entries["tag"], ","),
                                        fmt::join(entries["seen"], ","));
      if (!stamp) continue;
      shown.prefixed.push_back(fmt::format(R"({{"a":{},"b":{}}} | {{{}}} | {} | {})", key[0],
                                           key[2], fmt::join(entries["p"], ","), q, *stamp));
    }
    return shown;
  }

  void ExpectShown(const Shown& shown, const std::string& when) {
    const std::string key = DrawKey();
    Lines all;
    for (const auto& entry : shown.families) all.push_back(entry.second);
    EXPECT_EQ(db_.Rows(fmt::format("SELECT * FROM families {} ORDER BY k", when)), all);
    EXPECT_EQ(db_.Rows(fmt::format("SELECT * FROM families {} WHERE k = '{}'", when, key)),
              shown.families.contains(key) ? Lines{shown.families.at(key)} : Lines{});
    EXPECT_EQ(db_.RowsFromDuck(fmt::format("SELECT * FROM prefixed {} ORDER BY k.a, k.b", when)),
              shown.prefixed);
  }

  static constexpr std::array kQualifiers = {"", "a", "p1", "p2", "p3", "px", "q", "z"};

  std::mt19937_64 random_{GetParam()};
  TestDatabase db_;
  CellModel model_{TagSchema()};
};

TEST_P(MappedMaps, EveryWayOfReadingAgreesWithTheModel) {
  std::map<std::string, Shown> past;
  for (int step = 0; step < 250 && !HasFailure(); ++step) {
    SCOPED_TRACE(fmt::format("step {}", step));
    db_.nanos += (1 + Draw(Draw(10) == 0 ? 9000 : 50)) * kNanosPerMilli;
    const int64_t choice = Draw(50);
    if (choice == 0) db_.Open();
    if (choice == 1) db_.warehouse().Settle({});
    choice < 10 ? InsertMap() : WriteCells();
    db_.nanos += kNanosPerMilli;
    if (Draw(5) != 0) continue;
    std::string now;
    AppendTimestamp(now, db_.nanos);
    ExpectShown(past[fmt::format("FOR SYSTEM_TIME AS OF '{}'", now)] = Model(), "");
  }
  for (const auto& [when, shown] : past) ExpectShown(shown, when);
}

INSTANTIATE_TEST_SUITE_P(Seeds, MappedMaps, testing::Range<uint64_t>(1, 3));

// With DuckDB forced no condition reaches the scan.
TEST(MappedKeys, RangesOfBinaryKeysLoseNoRowOfThePast) {
  TestDatabase db;
  db.Rows(fmt::format(
      "CREATE TABLE t (k tinyint, v int) {} WITH SERDEPROPERTIES ('hbase.columns.mapping' = "
      "':key#b,f:v') TBLPROPERTIES ('colonnade.history.seconds' = '100')",
      kStoredByHBase));
  db.Rows("INSERT INTO t VALUES (-128, 1), (-2, 1), (-1, 1), (0, 1), (1, 1), (126, 1), (127, 1)");
  db.nanos += kNanosPerSecond;
  std::string now;
  AppendTimestamp(now, db.nanos);
  for (const char* test : {"=", "<", "<=", ">", ">="}) {
    for (const int bound : {-300, -128, -2, -1, 0, 1, 127, 300}) {
      const std::string sql = fmt::format(
          "SELECT k FROM t FOR SYSTEM_TIME AS OF '{}' WHERE k {} {} ORDER BY k", now, test, bound);
      EXPECT_EQ(db.Rows(sql), db.RowsFromDuck(sql)) << sql;
    }
  }
}

}  // namespace
}  // namespace colonnade
