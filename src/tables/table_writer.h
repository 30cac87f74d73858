#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "types/vector.h"

namespace colonnade {

struct InsertOptions {
  // Replace the partitions that get rows, or the whole of an unpartitioned table. As in Hive,
  // this deletes nothing from a mapped table.
  bool overwrite = false;
  // The partition, if the statement names all of it. It is made, or emptied, even with no rows.
  std::optional<std::vector<Value>> partition;
  // On a mapped table a NULL deletes the cell. By default it leaves the old one.
  bool null_deletes = false;
  // The caller tests each row against the table's constraints. Otherwise a table that enforces
  // any is refused.
  bool checks_constraints = false;
};

// The rows of one statement. Nothing changes unless Commit succeeds. Memory stays bounded.
class TableWriter {
 public:
  virtual ~TableWriter() = default;

  // Thread-safe. `rows` has all the table's columns, partition columns included, in their types.
  // A column that is mapped as text may instead be a STRING, which is stored as it is.
  // `order` places the batch in the statement: of two rows with one key, the later wins.
  virtual void Append(const Batch& rows, uint64_t order) = 0;

  // Makes every row visible at once, and durable.
  virtual void Commit() = 0;
};

}  // namespace colonnade
