// Random puts, deletes, SQL inserts, expiry, merges and reopens. After each step, gets, scans, the
// kernels and DuckDB must all show what a plain model of the cells shows.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <map>
#include <random>

#include "cells/wide_table.h"
#include "database/test_database.h"
#include "support/cell_model.h"

namespace colonnade {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;

TableSchema Schema() {
  return {.families = {{.name = "dims", .max_versions = 3},
                       {.name = "recent", .max_versions = 2, .ttl_seconds = 20}}};
}

// The last is in no mapping.
const std::array<ColumnName, 4> kCells = {
    {{"dims", "kind"}, {"dims", "size"}, {"recent", "score"}, {"dims", "other"}}};

// Two mappings share the table: one of strings, and one typed that leaves out `kind`.
struct MappedRow {
  std::string key;
  std::array<std::optional<std::string>, 3> cells;
  int64_t newest = 0;  // Of the typed mapping's cells.
};

std::string AsText(const std::optional<std::string>& cell) { return cell.value_or("NULL"); }
std::optional<int> AsInt(const std::optional<std::string>& cell) {
  return cell && std::isdigit(cell->front()) != 0 ? std::optional(std::stoi(*cell)) : std::nullopt;
}
std::string AsText(std::optional<int> number) { return number ? std::to_string(*number) : "NULL"; }

class LiveTable : public testing::TestWithParam<uint64_t> {
 protected:
  LiveTable() {
    db_.warehouse().CreateWideTable({"default", "things"}, Schema());
    Map("texts (k string, kind string, size string, score string)",
        ":key,dims:kind,dims:size,recent:score");
    Map("typed (k int, size int, score int, stamp bigint)",
        ":key,dims:size,recent:score,:timestamp");
  }

  void Map(const char* table, const char* mapping) {
    db_.Rows(fmt::format(
        "CREATE EXTERNAL TABLE {} {} WITH SERDEPROPERTIES ('hbase.columns.mapping' = '{}') "
        "TBLPROPERTIES ('hbase.table.name' = 'things')",
        table, kStoredByHBase, mapping));
  }

  std::shared_ptr<WideTable> Wide() { return db_.warehouse().FindWideTable({"default", "things"}); }
  int64_t Below(uint64_t bound) { return static_cast<int64_t>(random_() % bound); }
  // Now and then a second spelling of an integer.
  std::string Key() { return fmt::format("{}{}", Below(200) == 0 ? "0" : "", Below(150)); }
  std::string CellValue() { return Below(20) == 0 ? "n/a" : std::to_string(Below(6)); }

  void Mutate() {
    std::vector<RowMutation> rows(1 + Below(Below(4) == 0 ? 60 : 3));
    for (RowMutation& row : rows) {
      row.key = Key();
      for (int64_t cells = 1 + Below(3); cells > 0; --cells) {
        const auto& [family, qualifier, is_prefix] = kCells[Below(kCells.size())];
        const int64_t time =
            Below(3) == 0 ? (db_.nanos / kNanosPerMilli / 1000 - Below(25) + 2) * 1000 : kNow;
        if (Below(5) == 0) {
          row.Delete(static_cast<Op>(Below(static_cast<uint64_t>(Op::kPut))), family, qualifier,
                     time);
        } else {
          row.Put(family, qualifier, CellValue(), time);
          if (Below(10) == 0) row.cells.back().ttl_millis = 1 + Below(9000);
        }
      }
      model_.Apply(row, db_.nanos);
    }
    Wide()->Apply(rows, Durability::kRelaxed);
  }

  void InsertBySql() {
    const std::string key = Key();
    const std::string kind = CellValue();
    const std::string score = CellValue();
    db_.Rows(fmt::format("INSERT INTO texts VALUES ('{}', '{}', NULL, '{}')", key, kind, score));
    model_.Apply(RowMutation{key}.Put("dims", "kind", kind).Put("recent", "score", score),
                 db_.nanos);
  }

  void Step() {
    db_.nanos += (1 + Below(Below(10) == 0 ? 9000 : 50)) * kNanosPerMilli;
    const int64_t choice = Below(40);
    if (choice == 0) {
      db_.Open();
    } else if (choice == 1) {
      Wide()->Compact();
    } else if (choice < 5) {
      db_.warehouse().Settle({});
    } else if (choice < 9) {
      InsertBySql();
    } else if (choice < 37) {
      Mutate();
    }
  }

  std::vector<MappedRow> ModelRows() {
    std::vector<MappedRow> rows;
    for (const std::string& key : model_.Keys()) {
      MappedRow& row = rows.emplace_back(key);
      for (size_t i = 0; i < row.cells.size(); ++i) {
        const std::optional<CellResult> cell = model_.Newest(key, kCells[i], db_.nanos);
        if (cell) row.cells[i] = cell->value;
        if (cell && i > 0) row.newest = std::max(row.newest, cell->timestamp);
      }
    }
    return rows;
  }

  void ExpectSql(const std::string& query, const Lines& expected) {
    Lines sorted = expected;
    std::ranges::sort(sorted);
    for (Lines rows : {db_.Rows(query), db_.RowsFromDuck(query)}) {
      std::ranges::sort(rows);
      EXPECT_EQ(rows, sorted) << query;
    }
  }

  void CheckCells() {
    const ReadOptions all_versions{.versions = 0};
    const auto drain = [](const std::unique_ptr<CellCursor>& cursor) {
      std::vector<ModelCell> cells;
      while (const Cell* cell = cursor->Next()) {
        cells.push_back({std::string(cell->row), std::string(cell->family),
                         std::string(cell->qualifier), cell->timestamp, std::string(cell->value)});
      }
      return cells;
    };
    const std::string key = Key();
    EXPECT_EQ(drain(Wide()->Get(key, all_versions)), model_.Get(key, all_versions, db_.nanos));
    std::vector<ModelCell> expected;
    for (const std::string& row : model_.Keys()) {
      std::ranges::move(model_.Get(row, all_versions, db_.nanos), std::back_inserter(expected));
    }
    EXPECT_EQ(drain(Wide()->Scan({}, all_versions)), expected);
  }

  void CheckTexts() {
    const std::string low = Key();
    const std::string high = Key();
    Lines all;
    Lines named;
    Lines between;
    std::map<std::string, std::pair<int, int>> groups;
    for (const auto& [key, cells, newest] : ModelRows()) {
      if (!cells[0] && !cells[1] && !cells[2]) continue;
      all.push_back(fmt::format("{} | {} | {} | {}", key, AsText(cells[0]), AsText(cells[1]),
                                AsText(cells[2])));
      if (key == low || key == high) named.push_back(all.back());
      if (key > low && key <= high) between.push_back(all.back());
      if (AsInt(cells[1]) < 2) continue;
      ++groups[AsText(cells[0])].first;
      groups[AsText(cells[0])].second += AsInt(cells[2]).value_or(0);
    }
    Lines grouped;
    for (const auto& [kind, totals] : groups) {
      grouped.push_back(fmt::format("{} | {} | {}", kind, totals.first, totals.second));
    }
    ExpectSql(fmt::format("SELECT * FROM texts WHERE k IN ('{}', '{}')", low, high), named);
    ExpectSql(fmt::format("SELECT * FROM texts WHERE k > '{}' AND k <= '{}'", low, high), between);
    ExpectSql("SELECT * FROM texts", all);
    ExpectSql(
        "SELECT kind, count(*), nvl(sum(cast(score AS int)), 0) FROM texts WHERE size >= 2 "
        "GROUP BY kind",
        grouped);
  }

  void CheckTyped() {
    const int wanted = std::stoi(Key());
    Lines all;
    Lines named;
    std::optional<int> greatest;
    for (const auto& [key, cells, newest] : ModelRows()) {
      if (!cells[1] && !cells[2]) continue;
      all.push_back(fmt::format("{} | {} | {} | {}", std::stoi(key), AsText(AsInt(cells[1])),
                                AsText(AsInt(cells[2])), newest));
      if (std::stoi(key) == wanted) named.push_back(all.back());
      greatest = std::max(greatest, std::optional(std::stoi(key)));
    }
    ExpectSql("SELECT * FROM typed", all);
    ExpectSql(fmt::format("SELECT * FROM typed WHERE k = {}", wanted), named);
    ExpectSql("SELECT count(*), max(k) FROM typed",
              {fmt::format("{} | {}", all.size(), AsText(greatest))});
  }

  std::mt19937_64 random_{GetParam()};
  TestDatabase db_;
  CellModel model_{Schema()};
};

TEST_P(LiveTable, EveryWayOfReadingAgreesWithTheModel) {
  for (int step = 0; step < 400 && !HasFailure(); ++step) {
    SCOPED_TRACE(fmt::format("step {}", step));
    Step();
    // Each mirror is left behind for a while, and by a different amount.
    if (Below(8) == 0) CheckCells();
    if (Below(3) == 0) CheckTexts();
    if (Below(7) == 0) CheckTyped();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, LiveTable, testing::Range<uint64_t>(1, 5));

}  // namespace
}  // namespace colonnade
