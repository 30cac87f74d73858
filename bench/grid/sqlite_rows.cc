#include <absl/strings/str_split.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include "base/file.h"
#include "row_store.h"
#include "tablespace/sqlite/database.h"

namespace colonnade::bench {
namespace {

using tablespace::SqliteDatabase;
using tablespace::SqliteStatement;

std::string InsertSql(size_t values) {
  return fmt::format("INSERT OR REPLACE INTO t VALUES ({})",
                     fmt::join(std::vector(values, '?'), ","));
}

// Binds without copying, and an empty value as NULL.
template <typename Values>
void Bind(SqliteStatement& statement, const Values& values) {
  statement.Reset();
  for (int place = 0; const std::string_view value : values) {
    sqlite3_bind_text64(statement.handle(), ++place, value.empty() ? nullptr : value.data(),
                        value.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
}

SqliteDatabase OpenWith(const std::string& file, const std::string& settings) {
  SqliteDatabase database(file);
  database.Execute(settings);
  return database;
}

class SqliteRows final : public RowStore {
 public:
  SqliteRows(const std::string& file, const std::string& settings, size_t columns)
      : database_(OpenWith(file, settings)), put_(database_, InsertSql(columns + 1)) {}

  void Put(std::span<const Record> rows) override {
    database_.Execute("BEGIN");
    for (const Record& row : rows) {
      Bind(put_, row);
      put_.Step();
    }
    database_.Execute("COMMIT");
  }

  void Delete(std::span<const std::string> keys) override {
    database_.Execute("BEGIN");
    for (const std::string& key : keys) {
      Bind(delete_, std::span(&key, 1));
      delete_.Step();
    }
    database_.Execute("COMMIT");
  }

  void Get(const std::string& key, ValueDigest& digest) override { Read(get_, {key}, digest); }

  void Scan(const std::string& end, const std::string& k, ValueDigest& digest) override {
    k.empty() ? Read(scan_, {end}, digest) : Read(filter_, {end, k}, digest);
  }

 private:
  static void Read(SqliteStatement& query, std::initializer_list<std::string_view> parameters,
                   ValueDigest& digest) {
    Bind(query, parameters);
    sqlite3_stmt* row = query.handle();
    const int columns = sqlite3_column_count(row);
    while (query.Step()) {
      for (int i = 1; i < columns; ++i) {
        if (const auto* value = static_cast<const char*>(sqlite3_column_blob(row, i))) {
          digest.Add({value, static_cast<size_t>(sqlite3_column_bytes(row, i))});
        }
      }
    }
  }

  SqliteDatabase database_;
  SqliteStatement put_;
  SqliteStatement delete_{database_, "DELETE FROM t WHERE id = ?"};
  SqliteStatement get_{database_, "SELECT * FROM t WHERE id = ?"};
  SqliteStatement scan_{database_, "SELECT * FROM t WHERE id < ?"};
  SqliteStatement filter_{database_, "SELECT * FROM t WHERE id < ? AND k = ?"};
};

}  // namespace

std::unique_ptr<RowStore> OpenSqliteRows(const std::string& file, const std::string& settings,
                                         size_t columns) {
  return std::make_unique<SqliteRows>(file, settings, columns);
}

void LoadSqliteRows(const std::string& file, const std::string& csv) {
  const MappedFile text(csv);
  const std::string_view header = text.bytes().substr(0, text.bytes().find('\n'));
  // Large pages keep long rows out of overflow chains, and a new file needs no log.
  SqliteDatabase database = OpenWith(file, fmt::format(R"(
      PRAGMA page_size = 16384; PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;
      CREATE TABLE t ({}, PRIMARY KEY (id)) WITHOUT ROWID; BEGIN)",
                                                       header));
  SqliteStatement insert(database, InsertSql(std::ranges::count(header, ',') + 1));
  for (const std::string_view line :
       absl::StrSplit(text.bytes().substr(header.size()), '\n', absl::SkipEmpty())) {
    Bind(insert, absl::StrSplit(line, ','));
    insert.Step();
  }
  database.Execute("COMMIT");
}

}  // namespace colonnade::bench
