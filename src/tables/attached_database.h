#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "scan/table_data.h"
#include "tables/sql_table.h"

namespace colonnade {

// Read-only tables that a higher layer keeps, as one version of a tablespace is. Immutable.
// They appear in the database that they are attached to, which need not exist otherwise. A table of
// the database itself hides one of the same name.
struct AttachedDatabase {
  std::string comment;
  std::vector<std::shared_ptr<const SqlTable>> tables;
  // The rows of `tables[table]`. May be called from any thread.
  std::function<std::shared_ptr<const TableData>(size_t table)> read;
};

}  // namespace colonnade
