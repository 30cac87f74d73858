#pragma once

#include <cstdint>
#include <memory>

#include "cells/table_state.h"

namespace colonnade {

// Has compactions remove dead versions and their index entries, delete markers, dropped families
// and history that is too old. They wait for snapshots older than `since`, which may follow an
// earlier schema.
void SetPruners(const std::shared_ptr<const TableState>& table, int64_t since);

}  // namespace colonnade
