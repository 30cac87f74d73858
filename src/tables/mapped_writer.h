#pragma once

#include <functional>
#include <memory>

#include "base/cancel.h"
#include "cells/wide_table.h"
#include "tables/sql_table.h"
#include "tables/table_writer.h"

namespace colonnade {

// Writes SQL rows as puts to the wide table that `table` maps. Calls `committed` once they are in.
std::unique_ptr<TableWriter> NewMappedWriter(std::shared_ptr<const SqlTable> table,
                                             std::shared_ptr<WideTable> wide,
                                             const InsertOptions& options,
                                             const CancelToken& cancel,
                                             std::function<void()> committed);

}  // namespace colonnade
