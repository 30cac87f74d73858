#pragma once

// Our columns in Arrow's forms. The caller must release what these return.

#include <span>
#include <vector>

#include "colonnade/session.h"
#include "types/vector.h"

namespace colonnade {

ArrowSchema ExportArrowSchema(const std::vector<Field>& columns, ArrowTime unit);

// One array of all the rows of `parts`, of which there is at least one. Throws, naming the column,
// for a value that Arrow cannot hold.
ArrowArray ExportArrowBatch(const std::vector<Field>& columns, std::span<const Batch> parts,
                            ArrowTime unit);

}  // namespace colonnade
