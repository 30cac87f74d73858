#pragma once

#include <gmock/gmock.h>

#include <map>
#include <string>
#include <vector>

#include "cells/wide_table.h"
#include "database/test_database.h"
#include "maintenance/check/check.h"

namespace colonnade::maintenance {

using Entries = std::map<std::string, std::string>;

inline Entries EntriesIn(const Store& store, SpaceId space) {
  Entries entries;
  const auto cursor = store.Scan(space);
  while (const KeyValue* entry = cursor->Next()) entries.emplace(entry->key, entry->value);
  return entries;
}

// Writes beneath the tables, as only a bug could. No value deletes.
inline void Plant(Store& store, SpaceId space, std::string_view key,
                  std::optional<std::string_view> value) {
  WriteBatch batch;
  value ? batch.Put(space, key, *value) : batch.Delete(space, key);
  store.Write(batch);
}

inline Lines FindingsOf(Instance& instance) {
  Lines lines;
  for (const Finding& finding : CheckDatabase(instance, true, CancelToken()).findings) {
    lines.push_back((finding.repaired ? "repaired: " : "damaged: ") + finding.text);
  }
  return lines;
}

inline Lines RowsWithValue(const WideTable& table, const std::string& value) {
  Lines keys;
  const auto found = table.FindRows({{.family = "f", .prefix = value, .exact = true}});
  while (const auto key = found->Next()) keys.emplace_back(*key);
  return keys;
}

// A database with the wide table `t`, whose family `f` has both indexes and is mapped as `m`.
class Maintained : public testing::Test {
 protected:
  void SetUp() override {
    db.warehouse().CreateWideTable(
        name, {.families = {{.name = "f", .value_index = true, .qualifier_index = true}}});
    db.Rows(
        fmt::format("CREATE EXTERNAL TABLE m (key string, q string) {} WITH SERDEPROPERTIES "
                    "('hbase.columns.mapping' = ':key,f:q') TBLPROPERTIES "
                    "('hbase.table.name' = 't')",
                    kStoredByHBase));
    db.Rows("INSERT INTO m VALUES ('a', 'one'), ('b', 'two')");
    EXPECT_EQ(db.Rows("SELECT count(q) FROM m"), Lines{"2"});
  }

  Store& store() { return db.warehouse().store(); }
  std::shared_ptr<WideTable> table() { return db.warehouse().FindWideTable(name); }
  Lines Findings() { return FindingsOf(db.database()); }

  const TableName name = {"default", "t"};
  const CancelToken never;
  TestDatabase db;
};

}  // namespace colonnade::maintenance
