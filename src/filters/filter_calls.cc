#include "filters/filter_calls.h"

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "base/error.h"

namespace colonnade {
namespace {

// A call's arguments, whose number has been checked.
struct Arguments {
  size_t size() const { return tokens.size(); }

  const std::string& String(size_t i) const {
    if (!tokens[i].quoted) tokens[i].Fail("expected a string in single quotes");
    return tokens[i].text;
  }

  int64_t Number(size_t i) const {
    int64_t number = 0;
    if (!absl::SimpleAtoi(tokens[i].text, &number) || number < 0) {
      tokens[i].Fail("expected a whole number from 0 to 9223372036854775807");
    }
    return number;
  }

  bool Boolean(size_t i, bool if_absent = false) const {
    if (i >= size()) return if_absent;
    if (absl::EqualsIgnoreCase(tokens[i].text, "true")) return true;
    if (!absl::EqualsIgnoreCase(tokens[i].text, "false")) tokens[i].Fail("expected true or false");
    return false;
  }

  Compare Operator(size_t i) const {
    constexpr std::array<std::string_view, 6> kSpellings = {"<", "<=", "=", "!=", ">=", ">"};
    const auto* found = std::ranges::find(kSpellings, tokens[i].text);
    if (found == kSpellings.end()) tokens[i].Fail("expected one of < <= = != >= >");
    return static_cast<Compare>(found - kSpellings.begin());
  }

  // An operator and the comparator that follows it.
  ByteTest Test(size_t i) const {
    const Compare compare = Operator(i);
    const std::string& comparator = String(i + 1);
    const size_t colon = comparator.find(':');
    const std::string type =
        colon == std::string::npos ? "" : absl::AsciiStrToLower(comparator.substr(0, colon));
    std::string operand = comparator.substr(colon + 1);
    if (type == "binary") return ByteTest::Binary(compare, std::move(operand));
    if (type == "binaryprefix") return ByteTest::Prefix(std::move(operand), compare);
    if (type != "substring" && type != "regexstring" && type != "regexstringnocase") {
      tokens[i + 1].Fail(
          "a comparator starts with binary:, binaryprefix:, substring:, regexstring: or "
          "regexstringnocase:");
    }
    const bool negated = compare == Compare::kNotEqual;
    if (!negated && compare != Compare::kEqual) tokens[i].Fail(type + " takes only = and !=");
    try {
      if (type == "substring") return ByteTest::Substring(operand, negated);
      return ByteTest::Regex(operand, {.utf8 = true,
                                       .ignore_case = type != "regexstring",
                                       .dot_matches_newline = true,
                                       .negated = negated});
    } catch (const Error& error) {
      tokens[i + 1].Fail(error.what());
    }
  }

  // The column that the first two arguments name, and all the others.
  Filter Column(ByteTest value = {}) const {
    return Filter::Column(String(0), ByteTest::Equal(String(1)), std::move(value));
  }
  Filter OtherColumns() const {
    return Filter::Any({Filter::Family(ByteTest::Binary(Compare::kNotEqual, String(0))),
                        Filter::Qualifier(ByteTest::Binary(Compare::kNotEqual, String(1)))});
  }

  std::span<const FilterToken> tokens;
  TimeUnit unit;
};

Filter ColumnPrefixes(const Arguments& in) {
  std::set<std::string_view> seen;
  std::vector<Filter> prefixes;
  for (size_t i = 0; i < in.size(); ++i) {
    if (!seen.insert(in.String(i)).second) in.tokens[i].Fail("this prefix is given twice");
    prefixes.push_back(Filter::Qualifier(ByteTest::Prefix(in.String(i))));
  }
  return Filter::Any(std::move(prefixes));
}

Filter ColumnRange(const Arguments& in) {
  const auto bound = [&](size_t i, Compare inclusive, Compare exclusive) {
    const Compare compare = in.Boolean(i + 1) ? inclusive : exclusive;
    return in.String(i).empty() ? Filter()
                                : Filter::Qualifier(ByteTest::Binary(compare, in.String(i)));
  };
  return Filter::All({bound(0, Compare::kGreaterOrEqual, Compare::kGreater),
                      bound(2, Compare::kLessOrEqual, Compare::kLess)});
}

Filter Timestamps(const Arguments& in) {
  const int64_t ticks = NanosPer(TimeUnit::kMilliseconds) / NanosPer(in.unit);
  std::vector<Filter::TimeSpan> times;
  for (size_t i = 0; i < in.size(); ++i) {
    const int64_t millis = in.Number(i);
    if (millis < std::numeric_limits<int64_t>::max() / ticks) {
      times.push_back({millis * ticks, (millis + 1) * ticks - 1});
    }
  }
  return Filter::Times(std::move(times));
}

Filter SingleColumnValue(const Arguments& in) {
  const Filter versions = in.Boolean(5, true) ? Filter::ColumnSlice(1) : Filter();
  Filter matches = Filter::RowHas(Filter::All({in.Column(), versions, Filter::Value(in.Test(2))}));
  if (in.Boolean(4)) return matches;
  return Filter::Any({std::move(matches), Filter::RowLacks(in.Column())});
}

Filter DependentColumn(const Arguments& in) {
  const Filter reference = in.Column(in.size() > 3 ? in.Test(3) : ByteTest());
  return Filter::All(
      {in.Boolean(2) ? in.OtherColumns() : Filter::Any({in.OtherColumns(), reference}),
       Filter::SameTimeAs(reference)});
}

struct Definition {
  std::string_view name;
  // Each number of arguments that it takes, as a digit. `+` is any but 0, and `*` is any.
  std::string_view counts;
  std::string_view usage;
  Filter (*make)(const Arguments&);
};

constexpr std::string_view kComparison = "operator, 'comparator'";
constexpr std::string_view kSingleColumn =
    "'family', 'qualifier', operator, 'comparator'[, drop if missing, latest only]";

constexpr auto kDefinitions = std::to_array<Definition>({
    {"ColumnCountGetFilter", "1", "columns",
     [](const Arguments& in) { return Filter::ColumnSlice(in.Number(0)); }},
    {"ColumnPaginationFilter", "2", "limit, offset",
     [](const Arguments& in) { return Filter::ColumnSlice(in.Number(0), in.Number(1)); }},
    {"ColumnPrefixFilter", "1", "'prefix'", ColumnPrefixes},
    {"ColumnRangeFilter", "4", "'min', inclusive, 'max', inclusive", ColumnRange},
    {"ColumnValueFilter", "4", "'family', 'qualifier', operator, 'comparator'",
     [](const Arguments& in) { return in.Column(in.Test(2)); }},
    {"DependentColumnFilter", "235", "'family', 'qualifier'[, drop[, operator, 'comparator']]",
     DependentColumn},
    {"FamilyFilter", "2", kComparison,
     [](const Arguments& in) { return Filter::Family(in.Test(0)); }},
    {"FirstKeyOnlyFilter", "0", "", [](const Arguments&) { return Filter::ColumnSlice(1); }},
    {"InclusiveStopFilter", "1", "'row'",
     [](const Arguments& in) { return Filter::StopAfter(in.String(0)); }},
    {"KeyOnlyFilter", "01", "[length as value]",
     [](const Arguments& in) { return Filter::KeyOnly(in.Boolean(0)); }},
    {"MultipleColumnPrefixFilter", "+", "'prefix', ...", ColumnPrefixes},
    {"PageFilter", "1", "rows", [](const Arguments& in) { return Filter::Page(in.Number(0)); }},
    {"PrefixFilter", "1", "'prefix'",
     [](const Arguments& in) { return Filter::Row(ByteTest::Prefix(in.String(0))); }},
    {"QualifierFilter", "2", kComparison,
     [](const Arguments& in) { return Filter::Qualifier(in.Test(0)); }},
    {"RowFilter", "2", kComparison, [](const Arguments& in) { return Filter::Row(in.Test(0)); }},
    {"SingleColumnValueExcludeFilter", "46", kSingleColumn,
     [](const Arguments& in) { return Filter::All({SingleColumnValue(in), in.OtherColumns()}); }},
    {"SingleColumnValueFilter", "46", kSingleColumn, SingleColumnValue},
    {"TimestampsFilter", "*", "milliseconds, ...", Timestamps},
    {"ValueFilter", "2", kComparison,
     [](const Arguments& in) { return Filter::Value(in.Test(0)); }},
});

bool Takes(const Definition& definition, size_t count) {
  if (definition.counts == "*") return true;
  if (definition.counts == "+") return count > 0;
  return count < 10 && absl::StrContains(definition.counts, static_cast<char>('0' + count));
}

}  // namespace

void FilterToken::Fail(std::string_view cause) const {
  colonnade::Fail(ErrorCode::kInvalid, "In the filter, at position {}: {}", offset + 1, cause);
}

std::vector<std::string> FilterUsages() {
  std::vector<std::string> usages;
  usages.reserve(kDefinitions.size());
  for (const Definition& definition : kDefinitions) {
    usages.push_back(fmt::format("{}({})", definition.name, definition.usage));
  }
  return usages;
}

Filter FilterOfCall(const FilterToken& name, std::span<const FilterToken> arguments,
                    TimeUnit unit) {
  const auto* found = std::ranges::find_if(kDefinitions, [&](const Definition& definition) {
    return absl::EqualsIgnoreCase(definition.name, name.text);
  });
  if (found == kDefinitions.end()) name.Fail(fmt::format("there is no filter {:?}", name.text));
  if (found->name != name.text) name.Fail(fmt::format("write {}, in that case", found->name));
  if (!Takes(*found, arguments.size())) {
    name.Fail(fmt::format("wrong number of arguments ({}). Write {}({})", arguments.size(),
                          found->name, found->usage));
  }
  return found->make({arguments, unit});
}

}  // namespace colonnade
