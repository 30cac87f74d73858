#pragma once

#include "base/cancel.h"
#include "cells/table_state.h"
#include "cells/wide_table.h"

namespace colonnade {

// These are as in WideTable, and lock all rows.

void AlterTable(TableStates& states, TableSchema wanted, const WideTable::SaveSchema& save,
                const CancelToken& cancel);
void SetTableEnabled(TableStates& states, bool enabled, const WideTable::SaveSchema& save);
void RebuildTableIndexes(TableStates& states, const CancelToken& cancel);

}  // namespace colonnade
