#include "pagecounts.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "base/checksum.h"
#include "base/file.h"
#include "base/thread_pool.h"

namespace colonnade::tablespace {
namespace {

constexpr int kDays = 84;
constexpr size_t kRarePerPopular = 20;

std::string DateOf(size_t day) {
  using namespace std::chrono;
  const year_month_day date = sys_days(2012y / January / 1) + days(day);
  return fmt::format("{}{:02}{:02}", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()});
}

std::string MakeName(std::mt19937_64& random) {
  constexpr std::string_view kConsonants = "bcdfghjklmnprstvwz";
  constexpr std::string_view kVowels = "aeiou";
  std::string name;
  for (size_t words = 2 + random() % 3; words > 0; --words) {
    if (!name.empty()) name += '_';
    for (size_t syllables = 2 + random() % 3; syllables > 0; --syllables) {
      name += {kConsonants[random() % kConsonants.size()], kVowels[random() % kVowels.size()]};
    }
  }
  name.front() += 'A' - 'a';
  return name;
}

}  // namespace

Pages::Pages(size_t popular_count) {
  std::mt19937_64 random(1);
  // A set of the names themselves would leave the heap in pieces, which slows both engines.
  absl::flat_hash_set<uint64_t> taken;
  while (rare.size() < popular_count * kRarePerPopular) {
    const std::string name = MakeName(random);
    if (!taken.insert(Checksum(name)).second) continue;
    (popular.size() < popular_count ? popular : rare).push_back(name);
  }
}

void WriteInput(const Pages& pages, const std::filesystem::path& folder, size_t threads) {
  ThreadPool(threads).ForEach(kDays, [&](size_t day, size_t /*worker*/) {
    std::mt19937_64 random(day);
    std::string text;
    for (int hour = 0; hour < 24; ++hour) {
      const std::string start = fmt::format("{}\t{}\t", DateOf(day), hour);
      const auto add = [&](const std::string& page, double usual) {
        // Now and then a page has many times its usual views.
        const double luck = std::sqrt(4096.0 / static_cast<double>(1 + random() % 16384));
        text.append(start).append(page).append("\t");
        text.append(fmt::format_int(1 + static_cast<int>(usual * luck)).c_str()).append("\n");
      };
      for (size_t i = 0; i < pages.popular.size(); ++i) {
        if (random() % 100 != 0)
          add(pages.popular[i], 5 + 2000.0 / static_cast<double>(1 + i % 500));
      }
      for (size_t i = random() % 100; i < pages.rare.size(); i += 1 + random() % 199)
        add(pages.rare[i], 1);
    }
    WriteSyncedFile(folder / (DateOf(day) + ".tsv"), text);
  });
}

Ask MakeAsk(Shape shape, const std::string& page, std::mt19937_64& random) {
  // In the order of Shape. SQLite would prepare a bound LIKE again each time, so it gets a range.
  constexpr std::string_view kStatements[] = {
      "SELECT date, SUM(pageviews) AS total FROM pagecounts WHERE pagename = ? GROUP BY date",
      "SELECT hour, SUM(pageviews) AS total FROM pagecounts WHERE pagename = ? GROUP BY hour",
      "SELECT * FROM pagecounts WHERE pagename = ? AND date = ? AND hour = ?",
      "SELECT DISTINCT pagename FROM pagecounts WHERE pagename >= ? AND pagename < ? LIMIT 10",
      "SELECT * FROM pagecounts WHERE pagename >= ? AND pagename < ? LIMIT 10",
      "SELECT substr(date, 1, 6) m, SUM(pageviews) FROM pagecounts WHERE pagename = ? GROUP BY m"};
  Ask ask{.key = page, .statement = kStatements[static_cast<size_t>(shape)], .values = {page}};
  if (shape == Shape::kPrefixNames || shape == Shape::kPrefixRows) {
    const std::string prefix = page.substr(0, 3);
    ask.values = {prefix, prefix + '~'};
    ask.text = fmt::format("{}LIKE '{}%' LIMIT 10",
                           ask.statement.substr(0, ask.statement.find(">=")), prefix);
    return ask;
  }
  if (shape == Shape::kRow) {
    ask.values.emplace_back(DateOf(random() % kDays));
    ask.values.emplace_back(static_cast<int64_t>(random() % 24));
  }
  ask.text = ask.statement;
  for (const Value& value : ask.values) {
    const auto* text = std::get_if<std::string>(&value);
    ask.text.replace(
        ask.text.find('?'), 1,
        text != nullptr ? "'" + *text + "'" : std::to_string(std::get<int64_t>(value)));
  }
  return ask;
}

std::vector<Ask> GroupAsks(const Pages& pages, size_t count, std::mt19937_64& random) {
  std::vector<Ask> asks;
  for (size_t i = 0; i < count; ++i) {
    asks.push_back(MakeAsk(i % 2 == 0 ? Shape::kByDate : Shape::kByHour,
                           pages.popular[random() % pages.popular.size()], random));
  }
  return asks;
}

}  // namespace colonnade::tablespace
