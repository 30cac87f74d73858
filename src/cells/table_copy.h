#pragma once

#include <cstddef>
#include <vector>

#include "base/cancel.h"
#include "base/resources.h"
#include "cells/schema.h"
#include "store/store.h"

namespace colonnade {

// Returns up to `parts` ascending ranges that cover a space in similar shares.
std::vector<KeyRange> SplitSpace(const Store& store, SpaceId space, size_t parts);

// Copies the cells and indexes that a table has at `snapshot` into new spaces, durably, and returns
// the schema that names them. The copy's history starts now. The table may be open or not, and
// disabled or not, but `schema` must be the one that it had at the snapshot.
TableSchema CopyTable(Store& store, Resources& resources, const TableSchema& schema,
                      const Snapshot& snapshot, const CancelToken& cancel);

}  // namespace colonnade
