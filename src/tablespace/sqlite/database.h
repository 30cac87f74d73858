#pragma once

// Owners of SQLite's handles. Each is for one thread at a time. SQLite's failures are thrown with
// its own message: kLimit for memory and size, kIo, kCancelled for an interrupt, or else kInvalid.

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "tablespace/format/datum.h"

struct sqlite3;
struct sqlite3_stmt;
struct sqlite3_value;

namespace colonnade::tablespace {

// A connection in the dialect of Splout's SQLite, however the library was built: strings may have
// double quotes, and LIKE, upper and lower know only ASCII's letters. It cannot attach files.
// The first one sets the library up, so open no connection in another way before it.
class SqliteDatabase {
 public:
  // Creates the file if need be.
  explicit SqliteDatabase(const std::string& path = ":memory:");

  sqlite3* handle() const { return handle_.get(); }
  // Runs any number of statements, and discards their rows.
  void Execute(const std::string& script);
  // Throws unless `status`, which a call on this connection has just returned, is SQLITE_OK.
  void Check(int status) const;

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class SqliteStatement {
 public:
  // Prepares the first statement of `sql`. `database` must outlive it.
  SqliteStatement(const SqliteDatabase& database, std::string_view sql);

  // nullptr if the text had no statement.
  sqlite3_stmt* handle() const { return handle_.get(); }
  // How much of the text it took.
  size_t length() const { return length_; }

  // Counts from 1, and copies the value.
  void Bind(int parameter, const Datum& value);
  // Returns whether there is a row.
  bool Step();
  // Counts from 0. Valid until the next step.
  Datum Column(int column) const;
  // A column as text, which is empty for NULL.
  std::string Text(int column) const;
  // Makes it ready to run again.
  void Reset();

 private:
  const SqliteDatabase* database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  size_t length_ = 0;
};

// While it lives, SQLite fails to get more than `bytes` of further memory on this thread.
class SqliteMemoryLimit {
 public:
  explicit SqliteMemoryLimit(size_t bytes);
  ~SqliteMemoryLimit();
  SqliteMemoryLimit(const SqliteMemoryLimit&) = delete;
  SqliteMemoryLimit& operator=(const SqliteMemoryLimit&) = delete;
};

// Valid while `value` is unchanged.
Datum DatumOf(sqlite3_value* value);

// Throws kUnsupported.
Collation CollationNamed(std::string_view name);

// In double quotes.
std::string QuoteName(std::string_view name);

}  // namespace colonnade::tablespace
