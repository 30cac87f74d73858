#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <span>
#include <string>
#include <string_view>

#include "tablespace/query/budget.h"
#include "tablespace/query/virtual/lookups.h"
#include "tablespace/query/virtual/table_plan.h"
#include "tablespace/sqlite/database.h"

namespace colonnade::tablespace {

// What SQLite's callbacks need of the query that is running.
struct RunningQuery {
  RunningQuery(std::span<const TableView> views, Budget& spending)
      : tables(views), budget(spending), lookups(spending) {}

  // Exceptions cannot pass through SQLite, so this keeps one and returns false.
  template <typename Work>
  bool Try(const Work& work) noexcept {
    try {
      work();
      return true;
    } catch (...) {
      failure = std::current_exception();
      return false;
    }
  }

  std::span<const TableView> tables;
  Budget& budget;
  Lookups lookups;
  size_t cursor_bytes = 0;    // Which SQLite does not count.
  bool reads_tables = false;  // Known once the statement is prepared.
  std::exception_ptr failure;
};

// Shows a tablespace's tables to one connection, which it must outlive.
struct VirtualTables {
  // Creates a virtual table for each of `schema`.
  void CreateIn(SqliteDatabase& database);

  const PartitionSchema& schema;
  Collation like = Collation::kNoCase;
  RunningQuery* query = nullptr;  // Needed to run a statement that reads one.
  std::deque<TablePlan> plans;    // Statements refer to these by number.
};

// Rewords a line of EXPLAIN QUERY PLAN as it would read for an ordinary table.
std::string AsOrdinaryTable(std::string_view detail);

}  // namespace colonnade::tablespace
