#include "hbase_gateway/rest/row_path.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_split.h"
#include "hbase_gateway/rest/request.h"
#include "hbase_rules/names.h"

namespace colonnade::hbase::rest {

RowPath::RowPath(std::span<const std::string_view> parts) {
  if (parts.size() > 3) Fail(ErrorCode::kInvalid, "Write /table/key/columns/timestamp, at most");
  const size_t comma = parts[0].find(',');
  key = Decode(parts[0].substr(0, comma));
  if (comma != std::string_view::npos) {
    rows = RowsBetween(key, Decode(parts[0].substr(comma + 1)), Direction::kForward);
  } else if (parts[0].ends_with('*')) {
    key.pop_back();
    rows = KeysWithPrefix(key);
  }
  if (parts.size() > 1) {
    for (const std::string_view column : absl::StrSplit(parts[1], ',', absl::SkipEmpty())) {
      columns.push_back(Decode(column));
    }
    // HBase sorts them, so a column always replaces its whole family.
    std::ranges::sort(columns);
  }
  if (parts.size() > 2) {
    const size_t split = parts[2].find(',');
    if (split != std::string_view::npos) from = WholeNumber("A time", parts[2].substr(0, split));
    before = WholeNumber("A time", parts[2].substr(split + 1));
  }
}

FilteredRead RowPath::ReadOf(const ClientTable& table, int64_t versions) const {
  FilteredRead read;
  read.cells.columns = ParseColumns(columns);
  read.cells.versions = VersionCount(versions);
  if (from != 0 || before != kNow) table.SetTimeRange(from, before, read.cells);
  return read;
}

}  // namespace colonnade::hbase::rest
