#pragma once

// Hourly counts of views, like Wikipedia's, over 84 days. A popular page has a row for nearly every
// hour, so about 2,000. For each there are 20 rare ones with about 20 rows.

#include <cstddef>
#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "types/vector.h"

namespace colonnade::tablespace {

struct Pages {
  // The same for the same count.
  explicit Pages(size_t popular_count);

  std::vector<std::string> popular;
  std::vector<std::string> rare;
};

// Writes a file for each day, of date, hour, page and views with tabs between, in order of time.
void WriteInput(const Pages& pages, const std::filesystem::path& folder, size_t threads);

// One query, with its values in the text and as parameters.
struct Ask {
  std::string key;
  std::string text;
  std::string_view statement;
  std::vector<Value> values;
};

enum class Shape : uint8_t { kByDate, kByHour, kRow, kPrefixNames, kPrefixRows, kByMonth };
inline constexpr std::string_view kShapeNames[] = {"by_date",      "by_hour",     "row",
                                                   "prefix_names", "prefix_rows", "by_month"};

Ask MakeAsk(Shape shape, const std::string& page, std::mt19937_64& random);
// Of either GROUP BY, for any popular page.
std::vector<Ask> GroupAsks(const Pages& pages, size_t count, std::mt19937_64& random);

}  // namespace colonnade::tablespace
