#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "hbase_gateway/rest/resources.h"
#include "net/json_bounds.h"

namespace colonnade::hbase::rest {
namespace {

using Spelling = std::pair<std::string_view, std::string_view>;

// The members that give a filter's arguments, in order. The first letter of each is its kind:
// bytes, a list of them, text, a list of texts, a boolean (false or true if absent), a comparison.
constexpr auto kFilters = std::to_array<Spelling>({
    {"ColumnCountGetFilter", "t:limit"},
    {"ColumnPaginationFilter", "t:limit t:offset"},
    {"ColumnPrefixFilter", "b:value"},
    {"ColumnRangeFilter", "b:minColumn 0:minColumnInclusive b:maxColumn 0:maxColumnInclusive"},
    {"DependentColumnFilter", "b:family b:qualifier 0:dropDependentColumn c:comparator"},
    {"FamilyFilter", "c:comparator"},
    {"FirstKeyOnlyFilter", ""},
    {"InclusiveStopFilter", "b:value"},
    {"KeyOnlyFilter", ""},
    {"MultipleColumnPrefixFilter", "B:prefixes"},
    {"PageFilter", "t:value"},
    {"PrefixFilter", "b:value"},
    {"QualifierFilter", "c:comparator"},
    {"RowFilter", "c:comparator"},
    {"SingleColumnValueExcludeFilter",
     "b:family b:qualifier c:comparator 0:ifMissing 1:latestVersion"},
    {"SingleColumnValueFilter", "b:family b:qualifier c:comparator 0:ifMissing 1:latestVersion"},
    {"TimestampsFilter", "T:timestamps"},
    {"ValueFilter", "c:comparator"},
});
constexpr auto kOperators = std::to_array<Spelling>({{"LESS", "<"},
                                                     {"LESS_OR_EQUAL", "<="},
                                                     {"EQUAL", "="},
                                                     {"NOT_EQUAL", "!="},
                                                     {"GREATER_OR_EQUAL", ">="},
                                                     {"GREATER", ">"}});
constexpr auto kComparators = std::to_array<Spelling>({{"BinaryComparator", "binary"},
                                                       {"BinaryPrefixComparator", "binaryprefix"},
                                                       {"RegexStringComparator", "regexstring"},
                                                       {"SubstringComparator", "substring"}});

std::string TextIn(const JsonPlace& object, std::string_view name) {
  const JsonPlace member = Member(object, name);
  if (!member) Fail(ErrorCode::kInvalid, "The filter lacks its {}", name);
  return member.Spelling();
}

std::string_view Spelt(const std::string& name, std::span<const Spelling> known) {
  const auto found = std::ranges::find(known, name, &Spelling::first);
  if (found == known.end())
    Fail(ErrorCode::kUnsupported, "{:?} is not supported in a filter", name);
  return found->second;
}

// Numbers and booleans are quoted too, so that no value can be taken for syntax.
std::string Quoted(std::string_view bytes) {
  return '\'' + absl::StrReplaceAll(bytes, {{"'", "''"}}) + '\'';
}

void AddArguments(const JsonPlace& filter, char kind, std::string_view name,
                  std::vector<std::string>& arguments) {
  const JsonPlace member = Member(filter, name);
  if (kind == 'B' || kind == 'T') {
    for (const JsonPlace& item : Items(filter, name)) {
      arguments.push_back(Quoted(kind == 'B' ? FromBase64(item.Text()) : item.Spelling()));
    }
  } else if (kind == 'b') {
    arguments.push_back(Quoted(Bytes(member)));
  } else if (kind == 't') {
    arguments.push_back(Quoted(TextIn(filter, name)));
  } else if (kind != 'c') {
    arguments.push_back(Quoted(member ? member.Spelling() : fmt::to_string(kind == '1')));
  } else if (member) {
    const std::string_view type = Spelt(TextIn(member, "type"), kComparators);
    const std::string value = TextIn(member, "value");
    arguments.emplace_back(Spelt(TextIn(filter, "op"), kOperators));
    arguments.push_back(
        Quoted(fmt::format("{}:{}", type, type.starts_with("binary") ? FromBase64(value) : value)));
  }
}

std::string Spell(const JsonPlace& filter, int depth) {
  constexpr int kMaxDepth = 50;
  if (depth > kMaxDepth) Fail(ErrorCode::kLimit, "Filters may nest {} levels deep", kMaxDepth);
  const std::string type = TextIn(filter, "type");
  std::vector<std::string> parts;
  if (type == "FilterList" || type == "SkipFilter" || type == "WhileMatchFilter") {
    for (const JsonPlace& child : Items(filter, "filters"))
      parts.push_back(Spell(child, depth + 1));
    if (parts.empty()) return "PrefixFilter('')";
    const bool any = type == "FilterList" && TextIn(filter, "op") == "MUST_PASS_ONE";
    const std::string_view word = type == "SkipFilter" ? "SKIP" : "WHILE";
    return fmt::format("({} ({}))", type == "FilterList" ? "" : word,
                       absl::StrJoin(parts, any ? " OR " : " AND "));
  }
  for (const std::string_view member :
       absl::StrSplit(Spelt(type, kFilters), ' ', absl::SkipEmpty())) {
    AddArguments(filter, member.front(), member.substr(2), parts);
  }
  return fmt::format("{}({})", type, absl::StrJoin(parts, ", "));
}

}  // namespace

std::string FilterText(std::string_view json) {
  constexpr size_t kMaxBytes = size_t{4} << 20;
  if (json.size() > kMaxBytes) Fail(ErrorCode::kLimit, "A filter may have {} bytes", kMaxBytes);
  net::CheckJsonBounds(json, kMaxBytes);
  return Spell(JsonInput("filter", json).root(), 0);
}

}  // namespace colonnade::hbase::rest
