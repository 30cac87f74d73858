#include "hbase_gateway/core/arguments.h"

#include <algorithm>
#include <utility>

#include "base/coding.h"
#include "hbase_gateway/core/faults.h"
#include "hbase_rules/families.h"
#include "hbase_rules/names.h"

namespace colonnade::hbase {

void CheckKey(std::string_view key) {
  if (key.empty() || key.size() > kMaxRowKeyBytes) {
    throw BadArgument(fmt::format("Row length is {}. A key must have 1 to {} bytes", key.size(),
                                  kMaxRowKeyBytes));
  }
}

uint32_t VersionCount(int64_t versions) {
  if (versions < 1) throw BadArgument("The number of versions must be positive");
  return std::min<int64_t>(versions, kUnlimited);
}

ColumnName RequireColumn(const std::string& text) {
  ColumnSelector column = ParseColumn(text);
  if (!column.qualifier) {
    throw BadArgument(fmt::format("Invalid familyAndQualifier provided. Write '{0}:' or '{0}:name'",
                                  Printable(text)));
  }
  return {std::move(column.family), *std::move(column.qualifier)};
}

CellMutation DeletionOf(std::string_view text, int64_t timestamp) {
  const ColumnSelector column = ParseColumn(text);
  return {column.qualifier ? Op::kDeleteColumn : Op::kDeleteFamily, column.family,
          column.qualifier.value_or(""), "", timestamp};
}

std::vector<ColumnSelector> LaterWins(std::vector<ColumnSelector> columns) {
  if (columns.size() < 2) return columns;
  std::map<std::string, size_t> last_whole;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].qualifier) last_whole[columns[i].family] = i;
  }
  std::vector<ColumnSelector> kept;
  std::map<std::string, size_t> still_whole = last_whole;
  for (size_t i = 0; i < columns.size(); ++i) {
    const auto whole = last_whole.find(columns[i].family);
    if (whole != last_whole.end() && i <= whole->second) continue;
    still_whole.erase(columns[i].family);
    kept.push_back(std::move(columns[i]));
  }
  for (const auto& [family, place] : still_whole) kept.push_back({family});
  return kept;
}

std::vector<ColumnSelector> ParseColumns(std::span<const std::string> texts) {
  std::vector<ColumnSelector> columns;
  columns.reserve(texts.size());
  for (const std::string& text : texts) columns.push_back(ParseColumn(text));
  return LaterWins(std::move(columns));
}

int64_t TtlMillisOf(const Attributes& attributes) {
  if (attributes.empty()) return 0;
  const auto ttl = attributes.find("_ttl");
  if (ttl == attributes.end()) return 0;
  if (ttl->second.size() != sizeof(int64_t)) throw BadArgument("_ttl must have 8 bytes");
  return static_cast<int64_t>(ByteReader(ttl->second).BigEndian());
}

}  // namespace colonnade::hbase
