#pragma once

#include <memory>

#include "base/cancel.h"
#include "tables/row_changer.h"
#include "tables/warehouse_state.h"

namespace colonnade {

// Changes a mapped table by puts and deletes, with its wide table fenced. Its places are row keys.
// A delete removes the whole row, mapped or not, and a NULL removes its cell.
std::unique_ptr<RowChanger> NewWideChanger(WarehouseState& state, const SqlTable& table,
                                           const CancelToken& cancel);

}  // namespace colonnade
