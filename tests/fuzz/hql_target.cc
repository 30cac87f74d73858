// HQL: the splitter of scripts, the parser, and times.

#include <algorithm>

#include "fuzz/target.h"
#include "hql/parse/parser.h"
#include "hql/parse/splitter.h"

namespace colonnade::fuzz {
namespace {

std::vector<hql::ScriptItem> SplitHql(std::span<const std::string> pieces) {
  hql::Splitter splitter;
  for (const std::string& piece : pieces) splitter.Feed(ExactCopy(piece).view());
  splitter.Finish();
  std::vector<hql::ScriptItem> items;
  while (auto item = splitter.Next()) items.push_back(*std::move(item));
  return items;
}

void RunHql(std::string_view input) {
  const hql::Zone zone = absl::FixedTimeZone(-5 * 3600);
  const auto parse = [&](std::string_view text) { Accepts([&] { hql::Parse(text, {}, zone); }); };
  const std::vector<hql::ScriptItem> items = SplitHql(LinesOf(input));
  const auto alike = [](const hql::ScriptItem& a, const hql::ScriptItem& b) {
    return a.kind == b.kind && a.text == b.text && a.origin == b.origin;
  };
  Require(std::ranges::equal(items, SplitHql(std::vector{std::string(input) + '\n'}), alike),
          "a script splits alike, whole or by lines");
  // A remote client sends a statement that no splitter of ours need have seen.
  parse(input);
  if (items.size() > 1) {
    for (const hql::ScriptItem& item : items) parse(ExactCopy(item.text).view());
  }
  if (const std::optional<int64_t> time = hql::ParseTime(input, zone)) {
    Require(hql::ParseTime(hql::TimePrinter(zone).Print(*time), zone) == time,
            "a time reads back as it prints");
  }
}

}  // namespace

const Target kHql = {"hql", RunHql};

}  // namespace colonnade::fuzz
