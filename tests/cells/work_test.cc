// What operations cost, in bytes that pass to and from the store.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include "cells/bulk_writer.h"
#include "cells/edit.h"
#include "cells/metered_store.h"
#include "cells/test_table.h"

namespace colonnade {
namespace {

using testing::ElementsAre;
using testing::Key;
using testing::SizeIs;

constexpr int kMillion = 1'000'000;
// A few chunks. The rows below have over 8 MB.
constexpr size_t kFewBytes = 24 << 10;

class Work : public testing::Test {
 protected:
  void Open(TableSchema schema) {
    CreateSpaces(meter_, schema);
    table_ = std::make_unique<WideTable>(meter_, db_.resources, schema);
  }

  // Writes `count` cells of the first family in one statement. Cell i has the value i.
  void Load(int count,
            const std::function<void(int, std::string& row, std::string& qualifier)>& name) {
    constexpr int kBatch = 1000;
    const CancelToken cancel;
    BulkWriter writer(*table_, cancel);
    std::vector<std::array<std::string, 3>> texts(kBatch);
    for (int first = 0; first < count; first += kBatch) {
      std::vector<BulkCell> cells;
      for (int i = first; auto& [row, qualifier, value] : texts) {
        name(i, row, qualifier);
        value = std::to_string(i);
        cells.push_back({row, 1, qualifier, value, i++});
      }
      writer.Add(cells, first);
    }
    writer.Commit();
  }

  void LoadVersions() {
    Load(kMillion, [](int, std::string& row, std::string&) { row = "r"; });
  }

  void ExpectCheapWrite(const RowMutation& row) {
    EXPECT_LT(meter_.WorkOf([&] { table_->Apply({&row, 1}, Durability::kRelaxed); }).total(),
              kFewBytes);
  }

  std::vector<std::string> CheapRead(const ReadOptions& options) {
    std::vector<std::string> values;
    EXPECT_LT(meter_.WorkOf([&] { values = Values(table_->Get("r", options)); }).total(),
              kFewBytes);
    return values;
  }

  TestStore db_;
  MeteredStore meter_{*db_.store};
  std::unique_ptr<WideTable> table_;
};

TEST_F(Work, ARowOfAMillionColumnsCostsWhatIsTouched) {
  Open({.families = {{.name = "f"}}});
  Load(kMillion, [](int i, std::string& row, std::string& qualifier) {
    row = "r";
    qualifier = std::to_string(int64_t{i} * 7919 % kMillion);
  });
  EXPECT_THAT(CheapRead({.columns = {{"f", "791900"}}}), ElementsAre("100"));
  ExpectCheapWrite(RowMutation{"r"}.Put("f", "500000x", "added"));
  ExpectCheapWrite(RowMutation{"r"}.Put("f", "7919", "replaced"));
  ExpectCheapWrite(RowMutation{"r"}.Delete(Op::kDeleteColumn, "f", "791900"));
  EXPECT_THAT(CheapRead({.columns = {{"f", "7919"}, {"f", "791900"}}}), ElementsAre("replaced"));

  const auto seek = [&] {
    const auto cursor = table_->Get("r");
    cursor->Next();
    cursor->SkipToQualifier("500000x");
    EXPECT_EQ(cursor->Next()->value, "added");
  };
  EXPECT_LT(meter_.WorkOf(seek).total(), kFewBytes);
  const auto read_all = [&] { EXPECT_THAT(Values(table_->Get("r")), SizeIs(kMillion)); };
  EXPECT_LT(meter_.WorkOf(read_all).total(), 25 * kMillion);
}

TEST_F(Work, DeletingRowsWithoutMarkersReadsNoneOfThem) {
  Open({.families = {{.name = "f"}}});
  for (const char* key : {"a", "b", "c"}) {
    const RowMutation row = RowMutation{key}.Put("f", "", std::string(1000, *key));
    table_->Apply({&row, 1});
  }
  const auto work = meter_.WorkOf([&] {
    const CancelToken cancel;
    BulkWriter writer(*table_, cancel, BulkWriter::Markers::kOmit);
    const std::vector<BulkCell> deletes = {
        {.row = "a", .timestamp = kEndOfTime, .op = Op::kDeleteRow},
        {.row = "c", .timestamp = kEndOfTime, .op = Op::kDeleteRow}};
    writer.Add(deletes, 0);
    writer.Commit();
  });
  EXPECT_LT(work.total(), 1000U);
  EXPECT_THAT(Values(table_->Scan({}, {.raw = true})), ElementsAre(std::string(1000, 'b')));
}

TEST_F(Work, AColumnOfAMillionVersionsCostsWhatIsTouched) {
  Open({.families = {{.name = "f", .max_versions = 0}}});
  LoadVersions();
  EXPECT_THAT(CheapRead({.versions = 2}), ElementsAre("999999", "999998"));
  EXPECT_THAT(CheapRead({.min_time = 5000, .max_time = 5002, .versions = 0}),
              ElementsAre("5001", "5000"));
  ExpectCheapWrite(RowMutation{"r"}.Put("f", "", "new"));
  ExpectCheapWrite(RowMutation{"r"}.Delete(Op::kDeleteVersion, "f", "", 5000));
  EXPECT_THAT(CheapRead({.max_time = 5001}), ElementsAre("4999"));
}

TEST_F(Work, ALargeVersionLimitIsKeptWithoutWalkingTheColumn) {
  Open({.families = {{.name = "f", .max_versions = kMillion - 1000}}});
  LoadVersions();
  for (int i = 0; i < 300; ++i)
    ExpectCheapWrite(RowMutation{"r"}.Put("f", "", "new", kMillion + i));
  ExpectCheapWrite(RowMutation{"r"}.Delete(Op::kDeleteVersion, "f", "", 5000).Put("f", "", "new"));
  EXPECT_THAT(CheapRead({.max_time = 1302, .versions = 0}), ElementsAre("1301", "1300"));
}

TEST_F(Work, TheVersionsOfOneRowInAStatementAreNotAllHeldInMemory) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "A sanitizer replaces the allocator that this test asks";
#endif
  Open({.families = {{.name = "f", .max_versions = 0}}, .history_seconds = 1});
  // History reads each chunk as the row is saved, which is when the most is held.
  const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  const size_t before = allocated();
  size_t held = 0;
  meter_.on_get = [&] { held = held == 0 ? allocated() : held; };
  LoadVersions();
  EXPECT_GT(held, 0);
  EXPECT_LT(held, before + db_.resources.sort_bytes());
}

TEST_F(Work, ReadingOneAccessGroupReadsNothingOfAnother) {
  Open({.families = {{.name = "f"}, {.name = "g", .group = 1}}, .groups = {{"a"}, {"b"}}});
  table_->Apply(
      std::vector{RowMutation{"r"}.Put("f", "", "small").Put("g", "", std::string(kMillion, 'v'))});
  const auto use_first = [&] {
    EXPECT_THAT(Values(table_->Get("r", {.columns = {{"f"}}})), ElementsAre("small"));
    EXPECT_THAT(Values(table_->Scan({}, {.columns = {{"f"}}})), ElementsAre("small"));
    EXPECT_NE(table_->ScanNewest({{{"f", ""}}}, {}, nullptr)->Next(), nullptr);
    table_->Append("r", {"f", ""}, "er");
  };
  EXPECT_THAT(meter_.WorkOf(use_first).read,
              ElementsAre(Key(table_->schema().groups[0].head_space)));
}

TEST_F(Work, AnIndexLookupReadsOnlyItsMatches) {
  Open({.families = {{.name = "f", .value_index = true}}});
  Load(100'000, [](int i, std::string& row, std::string&) { row = std::to_string(-i); });
  const auto find = [&] {
    EXPECT_THAT(Drain(table_->FindRows({{.family = "f", .prefix = "9999"}})), SizeIs(11));
    EXPECT_THAT(Drain(table_->FindRows({{.family = "f", .prefix = "7", .exact = true}})),
                ElementsAre("-7"));
  };
  EXPECT_LT(meter_.WorkOf(find).total(), 1000);
  EXPECT_THAT(Drain(table_->FindRows({{"f"}, {"f"}})), SizeIs(100'000));
}

}  // namespace
}  // namespace colonnade
