#pragma once

// Our columns in Arrow's forms. The caller must release what these return.

#include <span>
#include <vector>

#include "colonnade/session.h"
#include "types/vector.h"

namespace colonnade {

// Which Arrow types are used, where there is a choice.
struct ArrowForms {
  ArrowTime unit = ArrowTime::kNanoseconds;
  // Whether strings have 64-bit offsets. Without them, a column of a batch holds under 2 GiB.
  bool large_strings = true;
  // Whether strings are views instead, with the same limit.
  bool string_views = false;
};

ArrowSchema ExportArrowSchema(const std::vector<Field>& columns, ArrowForms forms);

// One array of all the rows of `parts`, of which there is at least one. Throws, naming the column,
// for a value that Arrow cannot hold.
ArrowArray ExportArrowBatch(const std::vector<Field>& columns, std::span<const Batch> parts,
                            ArrowForms forms);

}  // namespace colonnade
