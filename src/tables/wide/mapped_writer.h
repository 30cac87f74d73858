#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/cancel.h"
#include "cells/wide_table.h"
#include "tables/sql_table.h"
#include "tables/table_writer.h"

namespace colonnade {

// The STRING row keys for values of the key column. Throws kInvalid for a NULL or empty one.
Vector EncodeKeys(const Vector& values, const SqlTable& table, size_t column);

// Visits the cells that hold values of a column which is mapped to a cell, a family or a prefix, by
// ascending row. A NULL has none. The views last for the call.
using VisitCell =
    std::function<void(size_t row, std::string_view qualifier, std::string_view value)>;
void ForEachCell(const Vector& values, const SqlTable& table, size_t column,
                 const VisitCell& visit);

// Writes SQL rows as puts to the wide table that `table` maps. Calls `committed` once they are in.
std::unique_ptr<TableWriter> NewMappedWriter(std::shared_ptr<const SqlTable> table,
                                             std::shared_ptr<WideTable> wide,
                                             const InsertOptions& options,
                                             const CancelToken& cancel,
                                             std::function<void()> committed);

}  // namespace colonnade
