#include "filters/column_test.h"

#include <algorithm>
#include <utility>

namespace colonnade {
namespace {

// What a filter of cells asks of each cell that it keeps.
struct CellDemands {
  explicit CellDemands(const Filter& filter) { Add(filter); }

  void Add(const Filter& filter) {
    using enum Filter::Kind;
    const auto& [begin, end] = filter.test.bounds();
    const bool is_equality = end == KeyAfter(begin) && filter.test.Matches(begin);
    if (filter.kind == kAll) {
      for (const Filter& child : filter.children) Add(child);
    } else if (filter.kind == kFamily && is_equality && !family) {
      family = begin;
    } else if (filter.kind == kQualifier && is_equality && !qualifier) {
      qualifier = begin;
    } else if (filter.kind != kValue) {
      has_others = true;
    } else if (!filter.test.matches_all()) {
      value_tests.push_back(filter.test);
    }
  }

  std::optional<std::string> family;
  std::optional<std::string> qualifier;
  std::vector<ByteTest> value_tests;
  bool has_others = false;
};

}  // namespace

std::optional<ColumnTest> ColumnTest::Of(const Filter& filter) {
  using enum Filter::Kind;
  if (filter.kind == kRowHas) {
    CellDemands cell(filter.children.front());
    if (!cell.family || !cell.qualifier) return std::nullopt;
    return ColumnTest{*cell.family, *cell.qualifier, std::move(cell.value_tests)};
  }
  if (filter.kind != kAny || filter.children.size() != 2 || filter.children[1].kind != kRowLacks) {
    return std::nullopt;
  }
  std::optional<ColumnTest> test = Of(filter.children[0]);
  const CellDemands lacked(filter.children[1].children.front());
  if (!test || lacked.has_others || !lacked.value_tests.empty() || lacked.family != test->family ||
      lacked.qualifier != test->qualifier) {
    return std::nullopt;
  }
  test->may_be_missing = true;
  return test;
}

bool ColumnTest::MayPass(std::span<const std::string_view> versions) const {
  if (versions.empty()) return may_be_missing;
  return std::ranges::any_of(versions, [this](std::string_view value) {
    return std::ranges::all_of(value_tests,
                               [&](const ByteTest& test) { return test.Matches(value); });
  });
}

}  // namespace colonnade
