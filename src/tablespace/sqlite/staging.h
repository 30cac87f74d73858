#pragma once

// Turns what statements made in a SQLite database into a partition.

#include <cstddef>

#include "tablespace/format/partition_writer.h"
#include "tablespace/format/schema.h"
#include "tablespace/sqlite/database.h"

namespace colonnade::tablespace {

// The tables, indexes, views and triggers of the main database, which may have no rows. It leaves
// to the caller TableSchema::replicated, and the nameless index for an insertion order.
// A partial index, or one on an expression, is only a Definition. Throws kUnsupported for a virtual
// table.
PartitionSchema ReadSchema(const SqliteDatabase& database);

// Appends all the rows of writer.schema().tables[table], with their rowids.
void CopyTable(const SqliteDatabase& database, size_t table, PartitionWriter& writer);

}  // namespace colonnade::tablespace
