#pragma once

#include "base/cancel.h"
#include "hbase_shell/command.h"
#include "hbase_shell/output.h"
#include "tables/warehouse.h"

namespace colonnade::hbase {

// Runs one command of the HBase shell, and writes what that shell prints.
void RunCommand(const Command& command, Warehouse& warehouse, const Console& console,
                const CancelToken& cancel);

}  // namespace colonnade::hbase
