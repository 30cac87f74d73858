#include "tables/managed/indexed_columns.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "columns/bitmap_index.h"

namespace colonnade {

std::vector<size_t> IndexedColumns(const SqlTable& table) {
  constexpr std::string_view kProperty = "colonnade.index.columns";
  std::set<size_t> places;
  for (std::string_view name :
       absl::StrSplit(table.Property(kProperty).value_or(""), ',', absl::SkipWhitespace())) {
    if (!table.is_managed()) {
      Fail(ErrorCode::kInvalid, "Only a managed table can have indexes. Remove '{}'", kProperty);
    }
    name = absl::StripAsciiWhitespace(name);
    const auto column = std::ranges::find_if(table.columns, [&](const SqlColumn& candidate) {
      return absl::EqualsIgnoreCase(candidate.name, name);
    });
    if (column == table.columns.end()) {
      Fail(ErrorCode::kInvalid,
           "The property '{}' names `{}`, which would not be a column. Take it out first",
           kProperty, name);
    }
    const auto place = static_cast<size_t>(column - table.columns.begin());
    // A partition column prunes without one.
    if (place >= table.data_columns().size()) continue;
    if (!CanIndex(column->type)) {
      Fail(ErrorCode::kInvalid,
           "`{}` is floating-point or nested, and cannot have an index. Take it out of '{}'", name,
           kProperty);
    }
    places.insert(place);
  }
  return {places.begin(), places.end()};
}

}  // namespace colonnade
