#pragma once

#include <string>

#include "colonnade/database.h"
#include "shells/workbench.h"

namespace colonnade {

// Imports with a progress bar on a terminal, and says what it did on standard error.
void RunImport(Workbench& workbench, const ImportOptions& options);

// The same for a table of an HBase server: see ImportFromHbase.
void RunHbaseImport(Database& database, const std::string& url, const std::string& table);

}  // namespace colonnade
