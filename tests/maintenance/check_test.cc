// The faults that no checksum shows. test_check.py damages files.

#include <random>

#include "cells/row_format.h"
#include "maintenance/maintained.h"
#include "support/long_run.h"
#include "tables/catalog/catalog_entries.h"

namespace colonnade::maintenance {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

using Checking = Maintained;

TEST_F(Checking, RebuildsAnIndexThatDiffersFromItsCells) {
  const SpaceId space = table()->schema().index_space;
  const Entries sound = EntriesIn(store(), space);
  const auto& [key, value] = *sound.begin();
  const std::vector<std::pair<std::string, std::optional<std::string>>> faults = {
      {key, std::nullopt}, {key + "more", value}, {key, "?"}, {key, value + '\0'}};
  for (const auto& [planted_key, planted_value] : faults) {
    Plant(store(), space, planted_key, planted_value);
    EXPECT_THAT(Findings(), ElementsAre(StartsWith("repaired: an index of wide table `t`")));
    EXPECT_EQ(EntriesIn(store(), space), sound);
  }
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(Checking, RebuildsTheIndexOfASnapshot) {
  db.warehouse().admin().CreateSnapshot(name, "s", never);
  const SpaceId space = ReadEntries(store()).snapshots.at("s")->schema.index_space;
  for (const auto& [key, value] : EntriesIn(store(), space)) Plant(store(), space, key, {});
  EXPECT_THAT(Findings(), ElementsAre(StartsWith("repaired: an index of snapshot `s`")));
  db.warehouse().admin().CloneSnapshot("s", {"default", "clone"}, never);
  EXPECT_EQ(RowsWithValue(*db.warehouse().FindWideTable({"default", "clone"}), "two"), Lines{"b"});
}

TEST_F(Checking, MissesNoEntryOfAVersionThatOutlivesItsTtl) {
  const auto spare = [](TableSchema& schema) {
    schema.families[0].min_versions = 1;
    schema.families[0].ttl_seconds = 1;
  };
  db.warehouse().admin().Alter(name, spare, never);
  db.nanos += 5'000'000'000;
  const SpaceId space = table()->schema().index_space;
  Plant(store(), space, EntriesIn(store(), space).begin()->first, {});
  EXPECT_THAT(Findings(), ElementsAre(StartsWith("repaired: an index of wide table `t`")));
  EXPECT_EQ(RowsWithValue(*table(), "one"), Lines{"a"});
}

TEST_F(Checking, RebuildsAMirrorThatDiffersFromItsCells) {
  const SpaceId heads = table()->schema().groups[0].head_space;
  // The two rows change places, and neither the change log nor the index hears of it.
  Entries rows = EntriesIn(store(), heads);
  Plant(store(), heads, "a", rows["b"]);
  Plant(store(), heads, "b", rows["a"]);
  ASSERT_EQ(db.Rows("SELECT q FROM m ORDER BY key"), (Lines{"one", "two"}));
  EXPECT_THAT(Findings(), ElementsAre(StartsWith("repaired: an index"),
                                      StartsWith("repaired: the mirror of table `default.m`")));
  db.Open();
  EXPECT_EQ(db.Rows("SELECT q FROM m ORDER BY key"), (Lines{"two", "one"}));
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(Checking, NamesARowThatCannotBeReadAndKeepsItsMirror) {
  const AccessGroup group = table()->schema().groups[0];
  const std::string row = EntriesIn(store(), group.head_space).at("b");
  const std::string cell = row.substr(1 + sizeof(int64_t));
  const auto names_row = ElementsAre(
      AllOf(StartsWith("damaged: wide table `t`: Row \"b\""), HasSubstr("Restore a backup")));
  for (const std::string& bad : {row.substr(0, row.size() - 1), '\7' + row.substr(1), row + cell}) {
    Plant(store(), group.head_space, "b", bad);
    EXPECT_THAT(Findings(), names_row);
  }
  Plant(store(), group.head_space, "b", row);
  Plant(store(), group.chunk_space, Escaped("b") + std::string(kLastBound), row);
  EXPECT_THAT(Findings(), names_row);
  EXPECT_EQ(db.Rows("SELECT q FROM m ORDER BY key"), (Lines{"one", "two"}));
}

TEST_F(Checking, FindsABadMaskAndADamagedSegmentInTheStore) {
  db.Rows("CREATE TABLE small AS SELECT 'some text' AS words");
  const auto entries = EntriesIn(store(), Store::kRootSpace);
  const uint64_t id = db.warehouse().FindTable({"default", "small"})->id;
  const auto segment = std::ranges::find_if(entries, [&](const auto& entry) {
    return entry.first.starts_with('b') && ByteReader(entry.first.substr(1)).BigEndian() == id;
  });
  ASSERT_NE(segment, entries.end());
  const auto names_table = ElementsAre(StartsWith("damaged: table `default.small`"));
  const std::string mask = 'k' + segment->first.substr(1);
  Plant(store(), Store::kRootSpace, mask, "\1");
  EXPECT_THAT(Findings(), names_table);
  Plant(store(), Store::kRootSpace, mask, {});
  std::string bytes = segment->second;
  bytes[bytes.find("some text")] = 'S';
  Plant(store(), Store::kRootSpace, segment->first, bytes);
  EXPECT_THAT(Findings(), names_table);
}

TEST_F(Checking, FindsWhatTheCatalogNamesInVain) {
  db.warehouse().CreateDatabase("gone");
  db.Rows("CREATE TABLE gone.orphan (n int)");
  Plant(store(), Store::kRootSpace, "Dgone", {});
  store().DropSpace(table()->schema().groups[0].chunk_space);
  db.Open();
  EXPECT_THAT(Findings(),
              ElementsAre(AllOf(StartsWith("damaged: the catalog"), HasSubstr("`gone.orphan`"),
                                HasSubstr("of wide table `t` is missing"))));
}

// Versions, their index entries and their mirrored rows expire and are pruned at different times.
TEST_F(Checking, RaisesNoFalseAlarm) {
  std::mt19937_64 random(TestSeed());
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const auto change_rules = [&](TableSchema& schema) {
    FamilySchema& family = schema.families[0];
    family.max_versions = std::array{1, 3, 200, 0}[below(4)];
    family.min_versions = below(2);
    family.ttl_seconds = 20 * below(3);
    family.keep_deleted = below(3) == 0;
    family.value_index = below(4) > 0;
    schema.history_seconds = 30 * below(2);
  };
  for (int step = 0; step < (IsLongRun() ? 5000 : 200); ++step) {
    RowMutation row{.key = std::string(1, static_cast<char>('a' + below(4)))};
    for (int cells = below(20) == 0 ? 1200 : 1 + below(5); cells > 0; --cells) {
      const Op op = below(8) == 0 && cells < 3 ? static_cast<Op>(below(5)) : Op::kPut;
      row.cells.push_back({op, "f", below(2) == 0 ? "q" : std::to_string(below(cells)),
                           op == Op::kPut ? std::string(below(2) * 150, 'v') + "alue" : "",
                           db.nanos / 1'000'000 - 10 * below(5000),
                           op == Op::kPut && below(5) == 0 ? 1000 * below(60) : 0});
    }
    table()->Apply({&row, 1}, Durability::kRelaxed);
    db.nanos += int64_t{below(2000)} * 1'000'000;
    if (below(25) == 0) db.warehouse().admin().Alter(name, change_rules, never);
    if (below(25) == 0) table()->Compact();
    if (below(5) > 0) continue;
    db.Rows("SELECT count(q) FROM m");
    ASSERT_THAT(Findings(), IsEmpty()) << "at step " << step;
  }
}

}  // namespace
}  // namespace colonnade::maintenance
