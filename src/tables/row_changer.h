#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "types/vector.h"

namespace colonnade {

// The changes of one UPDATE, DELETE or MERGE. From when it is made until it commits or is dropped,
// which must be on the same thread, the table's other writers wait. Readers do not. Nothing changes
// unless Commit succeeds. Memory stays bounded.
//
// The first three functions are thread-safe. `places` holds values of the column that
// RowTarget::place_column names, read while this object lived. `rows` is as in TableWriter::Append,
// and so is `order`, but no two calls may share it.
class RowChanger {
 public:
  virtual ~RowChanger() = default;

  virtual void Delete(const Vector& places, uint64_t order) = 0;
  // Of a mapped table's `rows`, only the `assigned` columns are read.
  virtual void Update(const Vector& places, const Batch& rows, std::span<const size_t> assigned,
                      uint64_t order) = 0;
  virtual void Insert(const Batch& rows, uint64_t order) = 0;

  virtual void Commit() = 0;
};

}  // namespace colonnade
