#include "tablespace/query/virtual/guard.h"

#include <absl/strings/match.h>
#include <sqlite3.h>

#include <algorithm>
#include <span>

namespace colonnade::tablespace {
namespace {

constexpr int kMaxValueBytes = 32 << 20;
constexpr int kMaxLikeBytes = 4000;        // Matching takes stack for each wildcard.
constexpr int kMaxExpressionDepth = 1000;  // SQLite's default, which some builds raise.

constexpr std::string_view kSchemaPragmas[] = {"foreign_key_list", "index_info", "index_list",
                                               "index_xinfo",      "table_info", "table_list",
                                               "table_xinfo"};
// They tune a file of SQLite's, and change no answer.
constexpr std::string_view kTuningPragmas[] = {
    "automatic_index",    "busy_timeout", "cache_size",   "cache_spill",
    "default_cache_size", "foreign_keys", "journal_mode", "locking_mode",
    "mmap_size",          "page_size",    "query_only",   "read_uncommitted",
    "soft_heap_limit",    "synchronous",  "temp_store",   "threads"};
// They load code, change the connection or cannot be interrupted.
constexpr std::string_view kRefusedFunctions[] = {"fts3_tokenizer", "icu_load_collation",
                                                  "load_extension", "regexp", "sqlite_log"};

bool IsAmong(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view each) { return SameName(each, name); });
}

}  // namespace

void Guard::Watch(SqliteDatabase& database) {
  sqlite3* handle = database.handle();
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, kMaxValueBytes);
  sqlite3_limit(handle, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, kMaxLikeBytes);
  sqlite3_limit(handle, SQLITE_LIMIT_EXPR_DEPTH, kMaxExpressionDepth);
  sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  // Others, such as sqlite_stmt, would show what the connection has run.
  const char* kept[] = {"json_each", "json_tree", "segments", nullptr};
  database.Check(sqlite3_drop_modules(handle, kept));
  const auto judge = [](void* guard, int action, const char* first, const char* second,
                        const char* /*database*/, const char* /*view*/) {
    return static_cast<Guard*>(guard)->Judge(action, first != nullptr ? first : "",
                                             second != nullptr ? second : "");
  };
  database.Check(sqlite3_set_authorizer(handle, judge, this));
}

int Guard::Refuse(const char* reason) {
  refusal = reason;
  return SQLITE_DENY;
}

int Guard::JudgePragma(std::string_view name) {
  if (IsAmong(name, kSchemaPragmas)) {
    reads_schema = true;
    return SQLITE_OK;
  }
  if (!initialising) {
    return Refuse(
        "A query can run only the pragmas that describe tables and indexes. Give settings as init "
        "statements.");
  }
  if (SameName(name, "case_sensitive_like")) return SQLITE_OK;
  return IsAmong(name, kTuningPragmas) ? SQLITE_IGNORE : Refuse("That pragma is not supported");
}

int Guard::Judge(int action, std::string_view first, std::string_view second) {
  switch (action) {
    case SQLITE_SELECT:
    case SQLITE_RECURSIVE:
      return SQLITE_OK;
    case SQLITE_READ:
      reads_schema |= (absl::StartsWithIgnoreCase(first, "sqlite_") ||
                       absl::StartsWithIgnoreCase(first, "pragma_")) &&
                      !schema_.FindTable(first);
      return SQLITE_OK;
    case SQLITE_FUNCTION:
      return IsAmong(second, kRefusedFunctions) ? SQLITE_DENY : SQLITE_OK;
    case SQLITE_PRAGMA:
      return JudgePragma(first);
    case SQLITE_CREATE_TEMP_VIEW:
      if (!initialising) break;
      return schema_.FindTable(first) ? Refuse("A view cannot take a table's name") : SQLITE_OK;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
      if (initialising && first == "sqlite_temp_master") return SQLITE_OK;
      break;
    default:
      break;
  }
  return Refuse(kOnlyReads);
}

}  // namespace colonnade::tablespace
