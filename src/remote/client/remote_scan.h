#pragma once

#include <memory>
#include <string_view>

#include "colonnade/table.h"
#include "remote/client/pool.h"

namespace colonnade::remote {

// The cursor keeps one connection to itself until it has its last page.
std::shared_ptr<CellCursor> OpenRemoteScan(Pool& pool, std::string_view table,
                                           const ScanOptions& options);

}  // namespace colonnade::remote
