#include "tablespace/sqlite/database.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <sqlite3.h>

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/error.h"

namespace colonnade::tablespace {
namespace {

constexpr int64_t kNoMemoryLimit = std::numeric_limits<int64_t>::max() / 2;

// SQLite's own limit is one for the whole process, under which one query could fail another, and
// its count takes a lock for each allocation. So its allocator is wrapped to count by thread.
sqlite3_mem_methods system_memory;
thread_local int64_t memory_left = kNoMemoryLimit;

void* CountedMalloc(int bytes) {
  void* block = bytes <= memory_left ? system_memory.xMalloc(bytes) : nullptr;
  if (block != nullptr) memory_left -= system_memory.xSize(block);
  return block;
}

void CountedFree(void* block) {
  memory_left += system_memory.xSize(block);
  system_memory.xFree(block);
}

void* CountedRealloc(void* block, int bytes) {
  const int before = system_memory.xSize(block);
  void* moved = bytes - before <= memory_left ? system_memory.xRealloc(block, bytes) : nullptr;
  if (moved != nullptr) memory_left -= system_memory.xSize(moved) - before;
  return moved;
}

bool SetUpLibrary() {
  if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory) != SQLITE_OK) return false;
  sqlite3_mem_methods counted = system_memory;
  counted.xMalloc = CountedMalloc;
  counted.xFree = CountedFree;
  counted.xRealloc = CountedRealloc;
  sqlite3_config(SQLITE_CONFIG_MALLOC, &counted);
  sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  return true;
}

template <char (*kChange)(unsigned char)>
void ChangeCase(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const unsigned char* text = sqlite3_value_text(arguments[0]);
  if (text == nullptr) return;
  const int size = sqlite3_value_bytes(arguments[0]);
  auto* changed = static_cast<char*>(sqlite3_malloc(size + 1));
  if (changed == nullptr) return sqlite3_result_error_nomem(context);
  std::transform(text, text + size, changed, kChange);
  sqlite3_result_text(context, changed, size, sqlite3_free);
}

}  // namespace

SqliteDatabase::SqliteDatabase(const std::string& path) : handle_(nullptr, sqlite3_close_v2) {
  static const bool kSetUp = SetUpLibrary();
  if (!kSetUp) Fail(ErrorCode::kConflict, "Another part of this process has set up SQLite");
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &opened,
                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  Check(status);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DML, 1, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_DQS_DDL, 1, nullptr);
  sqlite3_limit(opened, SQLITE_LIMIT_ATTACHED, 0);
  // A library that is built with ICU replaces these three. The pragma brings SQLite's LIKE back.
  constexpr int kPure = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  Check(sqlite3_create_function(opened, "upper", 1, kPure, nullptr, ChangeCase<absl::ascii_toupper>,
                                nullptr, nullptr));
  Check(sqlite3_create_function(opened, "lower", 1, kPure, nullptr, ChangeCase<absl::ascii_tolower>,
                                nullptr, nullptr));
  Execute("PRAGMA case_sensitive_like = false");
}

void SqliteDatabase::Execute(const std::string& script) {
  Check(sqlite3_exec(handle(), script.c_str(), nullptr, nullptr, nullptr));
}

void SqliteDatabase::Check(int status) const {
  switch (status) {
    case SQLITE_OK:
      return;
    case SQLITE_NOMEM:
    case SQLITE_TOOBIG:
      throw Error(ErrorCode::kLimit, sqlite3_errmsg(handle()));
    case SQLITE_CANTOPEN:
    case SQLITE_FULL:
    case SQLITE_IOERR:
      throw Error(ErrorCode::kIo, sqlite3_errmsg(handle()));
    case SQLITE_INTERRUPT:
      throw Error(ErrorCode::kCancelled, "Cancelled");
    default:
      throw Error(ErrorCode::kInvalid, sqlite3_errmsg(handle()));
  }
}

SqliteStatement::SqliteStatement(const SqliteDatabase& database, std::string_view sql)
    : database_(&database), handle_(nullptr, sqlite3_finalize) {
  if (sql.empty()) return;
  sqlite3_stmt* prepared = nullptr;
  const char* rest = nullptr;
  database.Check(sqlite3_prepare_v2(database.handle(), sql.data(), static_cast<int>(sql.size()),
                                    &prepared, &rest));
  handle_.reset(prepared);
  length_ = rest - sql.data();
}

void SqliteStatement::Bind(int parameter, const Datum& value) {
  sqlite3_stmt* statement = handle();
  switch (value.kind()) {
    case StorageClass::kNull:
      return database_->Check(sqlite3_bind_null(statement, parameter));
    case StorageClass::kInteger:
      return database_->Check(sqlite3_bind_int64(statement, parameter, value.integer()));
    case StorageClass::kReal:
      return database_->Check(sqlite3_bind_double(statement, parameter, value.real()));
    case StorageClass::kText:
      return database_->Check(sqlite3_bind_text64(statement, parameter, value.bytes().data(),
                                                  value.bytes().size(), SQLITE_TRANSIENT,
                                                  SQLITE_UTF8));
    case StorageClass::kBlob:
      return database_->Check(sqlite3_bind_blob64(statement, parameter, value.bytes().data(),
                                                  value.bytes().size(), SQLITE_TRANSIENT));
  }
}

bool SqliteStatement::Step() {
  const int status = sqlite3_step(handle());
  if (status != SQLITE_ROW && status != SQLITE_DONE) database_->Check(status);
  return status == SQLITE_ROW;
}

Datum SqliteStatement::Column(int column) const {
  // No mutex is needed to read it, since the connection has none.
  return DatumOf(sqlite3_column_value(handle(), column));
}

std::string SqliteStatement::Text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(handle(), column));
  return text == nullptr ? "" : text;
}

void SqliteStatement::Reset() { sqlite3_reset(handle()); }

SqliteMemoryLimit::SqliteMemoryLimit(size_t bytes) {
  memory_left = static_cast<int64_t>(std::min<size_t>(bytes, kNoMemoryLimit));
}

SqliteMemoryLimit::~SqliteMemoryLimit() { memory_left = kNoMemoryLimit; }

Datum DatumOf(sqlite3_value* value) {
  const int type = sqlite3_value_type(value);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return Datum::Integer(sqlite3_value_int64(value));
  if (type == SQLITE_FLOAT) return Datum::Real(sqlite3_value_double(value));
  // Unlike the call for text, this makes no copy to add a NUL.
  const auto* data = static_cast<const char*>(sqlite3_value_blob(value));
  const std::string_view bytes(data, sqlite3_value_bytes(value));
  // Expanding a zeroblob can fail.
  if (data == nullptr && (!bytes.empty() || sqlite3_value_type(value) != type))
    Fail(ErrorCode::kLimit, "out of memory");
  return type == SQLITE_TEXT ? Datum::Text(bytes) : Datum::Blob(bytes);
}

Collation CollationNamed(std::string_view name) {
  if (SameName(name, "BINARY")) return Collation::kBinary;
  if (SameName(name, "NOCASE")) return Collation::kNoCase;
  if (SameName(name, "RTRIM")) return Collation::kRTrim;
  Fail(ErrorCode::kUnsupported, "The collation {} is not supported. Use BINARY, NOCASE or RTRIM.",
       name);
}

std::string QuoteName(std::string_view name) {
  return '"' + absl::StrReplaceAll(name, {{"\"", "\"\""}}) + '"';
}

}  // namespace colonnade::tablespace
