#include "tables/sql_table.h"

#include "absl/strings/match.h"
#include "base/error.h"

namespace colonnade {

std::vector<Type> SqlTable::ColumnTypes() const {
  std::vector<Type> types;
  for (const SqlColumn& column : columns) types.push_back(column.type);
  return types;
}

std::optional<std::string_view> SqlTable::Property(std::string_view property) const {
  for (const auto* declared : {&properties, &serde_properties}) {
    const auto found = declared->find(std::string(property));
    if (found != declared->end()) return found->second;
  }
  return std::nullopt;
}

bool SqlTable::OwnsWideTable() const {
  const std::string_view purge = Property("external.table.purge").value_or("");
  return mapping && (!external || absl::EqualsIgnoreCase(purge, "true"));
}

void RequireChangeable(const SqlTable& table) {
  if (!table.attached) return;
  Fail(ErrorCode::kInvalid,
       "Table `{}` belongs to the tablespace `{}`, and is read-only. Deploy a new version, or use "
       "`colonnade tablespace drop`",
       table.name.name, table.name.database);
}

}  // namespace colonnade
