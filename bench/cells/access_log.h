#pragma once

#include <cstddef>
#include <string>

namespace colonnade::bench {

// Writes a header and then tab-separated lines of URL, date, referrer and status, in order of date.
// A URL comes four times on average, and no date comes twice.
void WriteAccessLog(const std::string& path, size_t lines);

// Makes a SQLite database whose table `log` is clustered on URL and date, in one synced
// transaction. The lines pass through a temporary table and SQLite's sorter, which is twice as fast
// as inserting them in place.
void ImportIntoSqlite(const std::string& log, const std::string& database, size_t threads);

}  // namespace colonnade::bench
