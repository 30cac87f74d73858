#pragma once

#include <memory>

#include "base/cancel.h"
#include "tables/row_changer.h"
#include "tables/warehouse_state.h"

namespace colonnade {

// Masks the rows that change, and appends their new states. Its places are row ids.
std::unique_ptr<RowChanger> NewManagedChanger(WarehouseState& state, const SqlTable& table,
                                              const CancelToken& cancel);

}  // namespace colonnade
