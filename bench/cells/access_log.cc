#include "access_log.h"

#include <absl/strings/str_split.h>
#include <fmt/chrono.h>
#include <fmt/os.h>
#include <sqlite3.h>

#include <array>
#include <chrono>
#include <memory>
#include <random>

#include "base/error.h"
#include "base/file.h"

namespace colonnade::bench {

void WriteAccessLog(const std::string& path, size_t lines) {
  constexpr std::array kSections = {"events", "venues", "movies", "restaurants", "performers"};
  constexpr std::array kStatuses = {200, 200, 200, 200, 200, 301, 304, 404};
  std::mt19937_64 random(1);  // NOLINT(cert-msc51-cpp,bugprone-random-generator-seed)
  std::chrono::sys_time<std::chrono::milliseconds> date =
      std::chrono::sys_days(std::chrono::year(2024) / 1 / 1);
  fmt::ostream out = fmt::output_file(path);
  out.print("# rowkey\tdate\trefer-url\thttp-code\n");
  for (size_t i = 0; i < lines; ++i) {
    const uint64_t page = random() % (lines / 4 + 1);
    date += std::chrono::milliseconds(1 + random() % 50);
    const std::string referrer =
        random() % 3 == 0 ? "-"
                          : fmt::format("http://search.example.org/?q={}", random() % 999'983);
    out.print("www.example.com/city-{}/{}/show/{}\t{:%F %T}\t{}\t{}\n", page % 211,
              kSections[page % kSections.size()], page * 7919 % 99'999'989, date, referrer,
              kStatuses[random() % kStatuses.size()]);
  }
}

void ImportIntoSqlite(const std::string& log, const std::string& database, size_t threads) {
  sqlite3* db = nullptr;
  const auto check = [&](int status) {
    if (status != SQLITE_OK) Fail(ErrorCode::kIo, "SQLite: {}", sqlite3_errmsg(db));
  };
  const auto run = [&](const std::string& sql) {
    check(sqlite3_exec(db, sql.c_str(), nullptr, nullptr, nullptr));
  };
  check(sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0));
  check(sqlite3_open_v2(database.c_str(), &db,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr));
  const std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> closer(db, sqlite3_close_v2);
  // The cache also sets the size of the sorter's runs, which sort faster when small.
  run(fmt::format(R"(
      PRAGMA page_size = 16384; PRAGMA cache_size = -32768; PRAGMA threads = {};
      PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = FULL;
      CREATE TABLE log (url TEXT, date TEXT, referrer TEXT, status TEXT, PRIMARY KEY (url, date))
        WITHOUT ROWID;
      CREATE TEMP TABLE unsorted (url TEXT, date TEXT, referrer TEXT, status TEXT);
      BEGIN)",
                  threads));

  sqlite3_stmt* insert = nullptr;
  check(sqlite3_prepare_v2(db, "INSERT INTO unsorted VALUES (?, ?, ?, ?)", -1, &insert, nullptr));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> ender(insert, sqlite3_finalize);
  const MappedFile file(log);
  const std::string_view body = file.bytes().substr(file.bytes().find('\n'));
  for (const std::string_view line : absl::StrSplit(body, '\n', absl::SkipEmpty())) {
    for (int column = 0; const std::string_view field : absl::StrSplit(line, '\t')) {
      check(sqlite3_bind_text64(insert, ++column, field.data(), field.size(), SQLITE_STATIC,
                                SQLITE_UTF8));
    }
    sqlite3_step(insert);
    check(sqlite3_reset(insert));
  }
  run("INSERT INTO log SELECT * FROM unsorted ORDER BY url, date; COMMIT");
}

}  // namespace colonnade::bench
