#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "tablespace/query/virtual/guard.h"
#include "tablespace/query/virtual/virtual_tables.h"

namespace colonnade::tablespace {

// Has SQLite answer queries, one at a time, on any partitions of one tablespace.
//
// A statement that reads only the schema runs on a second database, which has the real tables and
// indexes but no rows. So sqlite_master and the pragmas show what was declared.
class SqlConnection {
 public:
  // Both must outlive it. Throws kInvalid for an init statement that fails.
  SqlConnection(const PartitionSchema& schema, std::span<const std::string> init_statements);
  SqlConnection(const SqlConnection&) = delete;
  SqlConnection& operator=(const SqlConnection&) = delete;

  // How LIKE compares letters.
  Collation like() const { return tables_.like; }
  // Whether it has gathered so much that a new one should take its place.
  bool worn() const;

  void Run(const Query& query, std::span<const TableView> tables, Budget& budget);

 private:
  // Runs the schema's definitions of `type`, or all, and then the init statements.
  void SetUp(SqliteDatabase& database, std::optional<std::string_view> type);
  SqliteStatement Prepare(SqliteDatabase& database, std::string_view sql);
  void Answer(const Query& query, RunningQuery& running);

  std::span<const std::string> init_statements_;
  VirtualTables tables_;
  Guard guard_;
  SqliteDatabase rows_;
  std::optional<SqliteDatabase> schema_only_;
  // Statements with parameters, by their text: for all partitions, and for one.
  std::array<std::map<std::string, SqliteStatement, std::less<>>, 2> prepared_;
};

}  // namespace colonnade::tablespace
