#pragma once

#include "tablespace/query/budget.h"
#include "tablespace/query/direct/simple_query.h"
#include "tablespace/query/scan/access_path.h"

namespace colonnade::tablespace {

// Gives the result to `budget`. Returns false, having given nothing, if SQLite must answer after
// all: for mixed storage classes, an overflow, or more groups or sorted rows than memory holds.
bool RunDirectly(SimpleQuery& query, const TableView& table, Budget& budget);

}  // namespace colonnade::tablespace
