#include "tablespace/format/schema.h"

#include <absl/strings/match.h>

namespace colonnade::tablespace {

Affinity AffinityOf(std::string_view declared_type) {
  const auto has = [&](std::string_view word) {
    return absl::StrContainsIgnoreCase(declared_type, word);
  };
  if (has("INT")) return Affinity::kInteger;
  if (has("CHAR") || has("CLOB") || has("TEXT")) return Affinity::kText;
  if (has("BLOB") || declared_type.empty()) return Affinity::kNone;
  return has("REAL") || has("FLOA") || has("DOUB") ? Affinity::kReal : Affinity::kNumeric;
}

Type ColumnSchema::type() const {
  if (affinity == Affinity::kInteger) return TypeId::kBigInt;
  return affinity >= Affinity::kNumeric ? TypeId::kDouble : TypeId::kString;
}

std::optional<uint32_t> TableSchema::FindColumn(std::string_view column) const {
  for (uint32_t i = 0; i < columns.size(); ++i) {
    if (SameName(columns[i].name, column)) return i;
  }
  return std::nullopt;
}

std::optional<size_t> PartitionSchema::FindTable(std::string_view table) const {
  for (size_t i = 0; i < tables.size(); ++i) {
    if (SameName(tables[i].name, table)) return i;
  }
  return std::nullopt;
}

}  // namespace colonnade::tablespace
