#pragma once

#include <span>
#include <string>

#include "sql/analyse/name_lookup.h"
#include "sql/statements/result.h"

// The tables that JDBC's DatabaseMetaData describes. They hold only what the user may read. A
// pattern takes `%`, `_`, `.*` and backslash escapes, ignores case, and if empty matches anything.
namespace colonnade::hive::metadata {

struct Patterns {
  std::string database;
  std::string table;
  std::string column;
};

Result TypeInfo();
Result Catalogs();
Result TableTypes();
Result CrossReference();
Result Functions(const std::string& pattern);
Result Schemas(const NameLookup& names, const std::string& pattern);
// No `kinds` means all.
Result Tables(const NameLookup& names, const Patterns& patterns,
              std::span<const std::string> kinds);
Result Columns(const NameLookup& names, const Patterns& patterns);
// Takes names, not patterns. An empty `database` is the current one.
Result PrimaryKeys(const NameLookup& names, const std::string& database, const std::string& table);

}  // namespace colonnade::hive::metadata
