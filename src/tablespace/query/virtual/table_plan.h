#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tablespace/query/scan/access_path.h"

struct sqlite3_index_info;

namespace colonnade::tablespace {

// How one use of a table in a statement reads it. SQLite tests the rows again, so a scan may ignore
// an argument and give more rows than match.
struct TablePlan {
  // A condition whose value SQLite gives at the start of each scan.
  struct Argument {
    bool operator==(const Argument&) const = default;

    uint32_t column = 0;
    Test test = Test::kEqual;
    Collation collation = Collation::kBinary;
    bool sought = false;  // Whether Lookups may find its rows, if the path does not.
  };

  bool operator==(const TablePlan&) const = default;
  // In the words of EXPLAIN QUERY PLAN: ` USING INDEX i (a=? AND b>?)`.
  std::string Describe(const TableSchema& table) const;

  AccessPath path;

  std::vector<Argument> arguments;
};

// Answers xBestIndex, apart from the plan's number and text. `like` is how LIKE compares letters.
TablePlan PlanTable(const TableView& table, Collation like, sqlite3_index_info& info);

}  // namespace colonnade::tablespace
