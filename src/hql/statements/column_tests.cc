#include "hql/statements/column_tests.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace colonnade::hql {
namespace {

using Kind = TextMatch::Kind;

void ForEachLeaf(const ColumnTest& test, const std::function<void(const ColumnTest&)>& visit) {
  if (test.operands.empty()) visit(test);
  for (const ColumnTest& operand : test.operands) ForEachLeaf(operand, visit);
}

// The keys that all of its sources give, or that any does.
class CombinedKeys final : public KeyCursor {
 public:
  CombinedKeys(std::vector<std::unique_ptr<KeyCursor>> cursors, bool needs_all)
      : needs_all_(needs_all) {
    for (std::unique_ptr<KeyCursor>& cursor : cursors) {
      const std::optional<std::string_view> key = cursor->Next();
      sources_.push_back({std::move(cursor), key});
    }
  }

  std::optional<std::string_view> Next() override {
    while (true) {
      std::optional<std::string_view> least;
      for (const Source& source : sources_) {
        if (!source.key && needs_all_) return std::nullopt;
        if (source.key && (!least || source.key < least)) least = source.key;
      }
      if (!least) return std::nullopt;
      key_ = *least;
      bool all_have_it = true;
      for (Source& source : sources_) {
        if (source.key == key_) {
          source.key = source.cursor->Next();
        } else {
          all_have_it = false;
        }
      }
      if (all_have_it || !needs_all_) return key_;
    }
  }

 private:
  struct Source {
    std::unique_ptr<KeyCursor> cursor;
    std::optional<std::string_view> key;
  };

  const bool needs_all_;
  std::vector<Source> sources_;
  std::string key_;
};

// What every text that passes begins with.
std::string PrefixOf(const TextMatch& match) {
  if (match.kind != Kind::kRegexp) return match.text;
  const KeyRange bounds = TestOf(match).bounds();
  return {bounds.begin.begin(), std::ranges::mismatch(bounds.begin, bounds.end).in1};
}

IndexLookup LookupFor(const ColumnTest& leaf, const ReadOptions& times) {
  const bool is_exists = leaf.value.kind == Kind::kAny;
  const TextMatch& indexed = is_exists ? leaf.column.qualifier : leaf.value;
  const auto matches = [qualifier = TestOf(leaf.column.qualifier), value = TestOf(leaf.value),
                        from = times.min_time, to = times.max_time](const Cell& cell) {
    return cell.timestamp >= from && cell.timestamp < to && qualifier.Matches(cell.qualifier) &&
           value.Matches(cell.value);
  };
  return {.family = leaf.column.family,
          .index = is_exists ? IndexLookup::Index::kQualifier : IndexLookup::Index::kValue,
          .prefix = PrefixOf(indexed),
          .exact = indexed.kind == Kind::kEqual,
          .matches = matches};
}

Filter MatchingCells(const ColumnTest& leaf) {
  return Filter::Column(leaf.column.family, TestOf(leaf.column.qualifier), TestOf(leaf.value));
}

std::vector<Filter> ForOperands(const ColumnTest& test, Filter (*translate)(const ColumnTest&)) {
  std::vector<Filter> filters;
  filters.reserve(test.operands.size());
  for (const ColumnTest& operand : test.operands) filters.push_back(translate(operand));
  return filters;
}

Filter PassingRows(const ColumnTest& test) {
  if (test.operands.empty()) return Filter::RowHas(MatchingCells(test));
  return (test.needs_all ? Filter::All : Filter::Any)(ForOperands(test, PassingRows));
}

}  // namespace

ByteTest TestOf(const TextMatch& match) {
  if (match.kind == Kind::kEqual) return ByteTest::Equal(match.text);
  if (match.kind == Kind::kPrefix) return ByteTest::Prefix(match.text);
  return match.kind == Kind::kRegexp ? ByteTest::Regex(match.text, {.utf8 = true}) : ByteTest();
}

bool PicksRows(const ColumnTest& test, const TableSchema& schema) {
  bool by_values = true;
  bool by_qualifiers = true;
  ForEachLeaf(test, [&](const ColumnTest& leaf) {
    const FamilySchema& family = schema.families[RequireFamily(schema, leaf.column.family) - 1];
    by_values &= leaf.value.kind != Kind::kAny && family.value_index;
    by_qualifiers &= leaf.value.kind == Kind::kAny && family.qualifier_index;
  });
  return by_values || by_qualifiers;
}

std::unique_ptr<KeyCursor> PickRows(const ColumnTest& test, const WideTable& table,
                                    const KeyRange& range, const ReadOptions& times,
                                    const std::shared_ptr<const Snapshot>& snapshot) {
  if (test.operands.empty()) return table.FindRows({LookupFor(test, times)}, range, snapshot);
  std::vector<std::unique_ptr<KeyCursor>> cursors;
  std::vector<IndexLookup> alternatives;
  for (const ColumnTest& operand : test.operands) {
    if (operand.operands.empty() && !test.needs_all) {
      alternatives.push_back(LookupFor(operand, times));
    } else {
      cursors.push_back(PickRows(operand, table, range, times, snapshot));
    }
  }
  if (!alternatives.empty()) cursors.push_back(table.FindRows(alternatives, range, snapshot));
  return std::make_unique<CombinedKeys>(std::move(cursors), test.needs_all);
}

Filter PickCells(const ColumnTest& test) {
  if (test.operands.empty()) return MatchingCells(test);
  Filter cells = Filter::Any(ForOperands(test, PickCells));
  return test.needs_all ? Filter::All({PassingRows(test), std::move(cells)}) : cells;
}

std::set<std::string> TestedFamilies(const ColumnTest& test) {
  std::set<std::string> families;
  ForEachLeaf(test, [&](const ColumnTest& leaf) { families.insert(leaf.column.family); });
  return families;
}

}  // namespace colonnade::hql
