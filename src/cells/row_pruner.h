#pragma once

#include "cells/table_state.h"
#include "store/store.h"

namespace colonnade {

// Removes dead versions, delete markers and dropped families from the table's heads and chunks.
Pruner MakeRowPruner(const TableState& table);

}  // namespace colonnade
