#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "cells/newest.h"
#include "mirror/cell_codec.h"
#include "scan/table_data.h"

namespace colonnade {

// The columns that a mirror stores: the SQL columns; then the row key, unless a STRING column is
// the key itself; then the time at which each row next expires, or NULL.
class MirrorLayout {
 public:
  MirrorLayout(std::vector<Type> types, std::vector<ColumnMapping> mappings, TimeUnit unit);

  std::span<const Type> stored_types() const { return stored_types_; }
  size_t key_column() const { return key_column_; }
  size_t expiry_column() const { return stored_types_.size() - 1; }
  // What to ask the wide table for.
  std::span<const ColumnName> cells() const { return cells_; }
  // The SQL column that is the row key, unchanged.
  std::optional<size_t> raw_key_column() const;

  // The next rows of a cursor over cells(), as stored columns.
  std::optional<Batch> ReadBatch(NewestCursor& cursor) const;
  TableData DataOf(std::vector<TablePart> parts) const;

 private:
  std::vector<ColumnMapping> mappings_;
  TimeUnit unit_;
  std::vector<Type> stored_types_;
  std::vector<ColumnName> cells_;
  size_t sql_key_column_ = 0;
  size_t key_column_ = 0;
};

}  // namespace colonnade
