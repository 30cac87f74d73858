#pragma once

#include <string>

#include "tablespace/format/schema.h"
#include "tablespace/sqlite/database.h"

namespace colonnade::tablespace {

// Decides what statements may do. Connections are shared, so a query may change nothing, not even a
// setting. An init statement may also say how LIKE compares, and make a temporary view.
class Guard {
 public:
  explicit Guard(const PartitionSchema& schema) : schema_(schema) {}

  // Sets SQLite's limits on `database` and, from then on, judges its statements.
  void Watch(SqliteDatabase& database);

  bool initialising = false;
  // What it has seen. These are for the caller to clear.
  bool reads_schema = false;
  const char* refusal = nullptr;

 private:
  int Judge(int action, std::string_view first, std::string_view second);
  int JudgePragma(std::string_view name);
  int Refuse(const char* reason);

  const PartitionSchema& schema_;
};

inline constexpr const char* kOnlyReads =
    "A tablespace is read-only, so only queries can run on it";

}  // namespace colonnade::tablespace
