#pragma once

#include <functional>
#include <memory>

#include "base/cancel.h"
#include "tables/managed/managed_table.h"
#include "tables/table_writer.h"

namespace colonnade {

// Turns rows into segments for `table`, by partition, and hands them to `commit`. Rows keep their
// order, unless a batch arrives many megabytes after later ones.
std::unique_ptr<TableWriter> NewManagedWriter(const SqlTable& table, const InsertOptions& options,
                                              SegmentFolder& folder, Resources& resources,
                                              const CancelToken& cancel,
                                              std::function<void(const WrittenRows&)> commit);

}  // namespace colonnade
