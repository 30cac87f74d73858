#pragma once

#include "base/cancel.h"
#include "base/resources.h"
#include "tablespace/format/run_writer.h"

namespace colonnade::tablespace {

// Fills in the indexes of a table whose run is in `output`. Only those whose order the rows do not
// have are sorted and written.
void BuildIndexes(const TableSchema& schema, TableLayout& layout, PartitionOutput& output,
                  Resources& resources, const CancelToken& cancel);

}  // namespace colonnade::tablespace
