#pragma once

#include "api/instance.h"
#include "load/import.h"

namespace colonnade {

// Imports with a progress bar on a terminal, and says what it did on standard error.
void RunImport(Instance& database, const ImportOptions& options);

}  // namespace colonnade
