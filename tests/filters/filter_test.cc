#include <gmock/gmock.h>

#include "cells/metered_store.h"
#include "cells/test_table.h"
#include "filters/filter_model.h"
#include "filters/filter_parser.h"
#include "filters/filtered_read.h"
#include "filters/limits.h"

namespace colonnade {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Filter Parse(std::string_view text) { return ParseFilter(text, TimeUnit::kMilliseconds); }

std::vector<std::vector<ModelCell>> ByRow(const std::vector<ModelCell>& cells) {
  std::vector<std::vector<ModelCell>> rows;
  for (const ModelCell& cell : cells) {
    if (rows.empty() || rows.back().front().row != cell.row) rows.emplace_back();
    rows.back().push_back(cell);
  }
  return rows;
}

// Checks starts_row too.
std::vector<ModelCell> Read(const std::unique_ptr<CellCursor>& cursor) {
  std::vector<ModelCell> cells;
  while (const Cell* cell = cursor->Next()) {
    EXPECT_EQ(cell->starts_row, cells.empty() || cells.back().row != cell->row);
    cells.push_back(Copy(*cell));
  }
  EXPECT_EQ(cursor->Next(), nullptr);
  return cells;
}

// Small rows, and one that is too large to be copied.
struct RandomTable : TestTable {
  explicit RandomTable(RandomFilters& random)
      : TestTable(
            {.families = {{.name = "b", .max_versions = 3}, {.name = "a", .max_versions = 3}}}) {
    for (int i = 0; i < 250; ++i) {
      const std::string key = random.Bytes(1).substr(0, 2);
      Apply(RowMutation{key}.Put(random.Family(), random.Bytes(), random.Bytes(), random.Below(4)));
    }
    for (int i = 0; i < 600; ++i) {
      const std::string qualifier = random.Bytes() + random.Bytes();
      Apply(RowMutation{"ab"}.Put(random.Family(), qualifier, random.Bytes(), random.Below(4)));
    }
  }
};

TEST(Filters, AgreeWithThePlainModel) {
  RandomFilters random(1);
  const RandomTable db(random);
  ASSERT_GT(Drain(db.table->Get("ab", {.versions = 0})).size(), 256);
  int partial = 0;
  for (int round = 0; round < 1500; ++round) {
    const ModelFilter model = random.Make(round % 4);
    FilteredRead read{.cells = {.versions = 0}, .filter = Parse(model.text)};
    if (random.Below(5) == 0) read.cells.columns = {{"a"}, {"b", "a"}};
    if (random.Below(5) == 0) read.cells.max_time = 3;
    const KeyRange range = random.Below(4) == 0 ? KeyRange{"a'", "b"} : KeyRange();
    const bool reversed = random.Below(3) == 0;
    const Direction direction = reversed ? Direction::kReverse : Direction::kForward;
    const bool one_row = !reversed && random.Below(6) == 0;
    const auto all = Drain(one_row ? db.table->Get("ab", read.cells)
                                   : db.table->Scan(range, read.cells, direction));
    read.cells.versions = 1 + random.Below(3);

    const auto expected = RunModel(model, ByRow(all), read.cells.versions, reversed);
    ASSERT_EQ(Read(one_row ? GetFiltered(*db.table, "ab", read)
                           : ScanFiltered(*db.table, range, read, direction)),
              expected)
        << "round " << round << ": " << model.text;
    if (!expected.empty() && expected.size() < all.size() / 2) ++partial;
  }
  EXPECT_GT(partial, 350);
}

TEST(Limits, AgreeWithThePlainModel) {
  RandomFilters random(2);
  const RandomTable db(random);
  const auto rows = ByRow(Drain(db.table->Scan({}, {.versions = 0})));
  for (int round = 0; round < 300; ++round) {
    const ScanLimits limits = {random.Below(3), random.Below(3), random.Below(9), random.Below(5),
                               random.Below(2) * random.Below(20)};
    std::vector<ModelCell> cells;
    for (const auto& row : std::span(rows).subspan(limits.row_offset)) {
      std::map<std::string, size_t> counts;
      std::ranges::copy_if(row, std::back_inserter(cells), [&](const ModelCell& cell) {
        return limits.cells_per_family == 0 || ++counts[cell.family] <= limits.cells_per_family;
      });
    }
    cells.erase(cells.begin(), cells.begin() + static_cast<ptrdiff_t>(limits.cell_offset));
    if (limits.rows > 0) {
      const std::string last = ByRow(cells)[limits.rows - 1].front().row;
      std::erase_if(cells, [&](const ModelCell& cell) { return cell.row > last; });
    }
    if (limits.cells > 0) cells.resize(std::min<size_t>(cells.size(), limits.cells));
    ASSERT_EQ(Read(Limited(db.table->Scan({}, {.versions = 0}), limits)), cells) << round;
  }
}

TEST(Filters, CountVersionsAfterTheFilterOrBeforeIt) {
  const TestTable db({.families = {{.name = "f", .max_versions = 3}}});
  db.Apply(RowMutation{"r"}.Put("f", "q", "old", 1).Put("f", "q", "new", 2));
  FilteredRead read{.filter = Filter::Value(ByteTest::Equal("old"))};
  EXPECT_THAT(Values(GetFiltered(*db.table, "r", read)), ElementsAre("old"));
  read.count_versions_first = true;
  EXPECT_THAT(Values(GetFiltered(*db.table, "r", read)), ElementsAre());
}

TEST(Filters, ReadLittleOfALargeTableOrRow) {
  TestStore base;
  MeteredStore store(*base.store);
  TableSchema schema = {.families = {{.name = "f", .max_versions = 0}}};
  CreateSpaces(store, schema);
  WideTable table(store, base.resources, schema);
  std::vector<RowMutation> rows = {{"wide"}, {"deep"}};
  for (int i = 100'000; i < 150'000; ++i) {
    const std::string number = std::to_string(i);
    rows[0].Put("f", number, number, 1);
    rows[1].Put("f", "q", number, i);
    rows.push_back(RowMutation{number}.Put("f", "q", number, 1));
  }
  table.Apply(rows, Durability::kRelaxed);
  const size_t whole = store.WorkOf([&] { Drain(table.Scan({}, {.versions = 0})); }).total();

  for (const auto& [text, cells] : std::map<std::string, size_t>{
           {"PrefixFilter('10000') OR PrefixFilter('14999')", 20},
           {"FirstKeyOnlyFilter() AND RowFilter(=, 'regexstring:^1234[01]')", 20},
           {"InclusiveStopFilter('100004')", 5},
           {"ValueFilter(<, 'binary:100003') AND PageFilter(3)", 3},
           {"PrefixFilter('wide') AND MultipleColumnPrefixFilter('12000', '14000')", 20},
           {"PrefixFilter('wide') AND ColumnRangeFilter('130000', true, '130005', false)", 5},
           {"PrefixFilter('deep') AND KeyOnlyFilter()", 1},
           {"RowFilter(>, 'binary:a') AND SingleColumnValueFilter('f', '149999', >, 'binary:', "
            "true, "
            "true) AND FirstKeyOnlyFilter()",
            1}}) {
    const auto work = store.WorkOf([&] {
      EXPECT_EQ(Drain(ScanFiltered(table, {}, {.filter = Parse(text)})).size(), cells) << text;
    });
    EXPECT_LT(work.total(), whole / 20) << text;
  }
}

TEST(ByteTests, BoundAllThatARegexMatches) {
  RandomFilters random(3);
  for (const char* pattern :
       {"^a",      "^ab?",      "^a*b",   "^a|b",    "^?b",        "^*b",     "^(?i)b",
        "^$",      "^a$",       "^.",     "^\\xFF+", "^\\Qa",      "^[^a]",   "^a\\b",
        "^(?i)*b", "^\\Q\\E?b", "(?m)^b", "^ab{0}",  "^ab\\Q\\E?", "^ab(?i)?"}) {
    for (const bool utf8 : {false, true}) {
      const ByteTest test = ByteTest::Regex(pattern, {.utf8 = utf8, .ignore_case = utf8});
      for (int i = 0; i < 300; ++i) {
        const std::string key = random.Bytes(1) + (i % 9 == 0 ? std::string(70, '\xFF') : "");
        const auto& [begin, end] = test.bounds();
        ASSERT_TRUE(!test.Matches(key) || (key >= begin && (end.empty() || key < end)))
            << pattern << " on " << key;
      }
    }
  }
}

TEST(FilterParser, BindsSkipThenAndThenOr) {
  const Filter filter = Parse("PageFilter(1) OR SKIP PageFilter(2)\nAND PageFilter (3)");
  ASSERT_EQ(filter.kind, Filter::Kind::kAny);
  ASSERT_EQ(filter.children[1].kind, Filter::Kind::kAll);
  EXPECT_EQ(filter.children[1].children[0].kind, Filter::Kind::kSkip);
}

TEST(FilterParser, GivesThePlaceAndCauseOfAnError) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"", "position 1: expected a filter"},
           {"PageFilter(1) and PageFilter(2)", "position 15: expected AND, OR or the end"},
           {"(PageFilter(1)", "expected AND, OR or `)`, but found the end"},
           {"PageFilter(1,)", "position 14: expected an argument"},
           {"PageFilter(-1)", "position 12: expected a whole number"},
           {"PageFilter()", "Write PageFilter(rows)"},
           {"pagefilter(1)", "write PageFilter"},
           {"Nope()", "no filter \"Nope\""},
           {"NOT PageFilter(1)", "no NOT"},
           {"PrefixFilter(a)", "single quotes"},
           {"PrefixFilter('a)", "position 14: this string has no closing quote"},
           {"PrefixFilter(‘a’)", "typographic"},
           {"KeyOnlyFilter(1)", "true or false"},
           {"MultipleColumnPrefixFilter('a', 'a')", "position 33: this prefix is given twice"},
           {"RowFilter(==, 'binary:a')", "position 11: expected one of"},
           {"RowFilter(=, 'a')", "a comparator starts with binary:"},
           {"RowFilter(<, 'substring:a')", "takes only = and !="},
           {"RowFilter(=, 'regexstring:(?!a)')", "Lookaround"},
           {std::string(100'000, '('), "more than 100 levels"}}) {
    EXPECT_THAT([&] { Parse(text); }, testing::ThrowsMessage<Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace colonnade
