#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sql/statements/session_state.h"

namespace colonnade {

// The absolute path of a LOCATION that the user may name.
std::string ResolveLocation(std::string_view written, const SessionState& session);

// Throws if a table with a location declares a format that cannot be read.
void CheckExternalTable(const SqlTable& table);

// Writes files under the table's location, and registers their partitions.
std::unique_ptr<TableWriter> NewExternalWriter(const std::shared_ptr<const SqlTable>& table,
                                               const InsertOptions& options, SessionState& session);

// For INSERT OVERWRITE DIRECTORY. `shape` has the columns, the format, and as its location the path
// as it was written.
std::unique_ptr<TableWriter> NewDirectoryWriter(const SqlTable& shape, bool local,
                                                SessionState& session);

}  // namespace colonnade
