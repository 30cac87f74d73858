#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "external/file_context.h"
#include "sql/statements/session_state.h"

namespace colonnade {

FileContext FilesOf(const SessionState& session);

// A path as a statement writes it, without its `file:`. Throws kUnsupported for another scheme.
std::filesystem::path PlainPath(std::string_view written);

// The absolute path of a LOCATION that the user may name.
std::string ResolveLocation(std::string_view written, const SessionState& session);

// Throws if a table with a location declares a format that cannot be read.
void CheckExternalTable(const SqlTable& table);

// As in Hive, the data columns of an OpenCSVSerde table are STRINGs, whatever was declared.
bool HasOnlyStrings(const SqlTable& table);
// What CREATE TABLE AS SELECT stores in one of those, which is not quite what CAST gives.
ExprPtr AsOpenCsvText(ExprPtr value);

// Writes files under the table's location, and registers their partitions.
std::unique_ptr<TableWriter> NewExternalWriter(const std::shared_ptr<const SqlTable>& table,
                                               const InsertOptions& options, SessionState& session);

// For INSERT OVERWRITE DIRECTORY. `shape` has the columns, the format, and as its location the path
// as it was written.
std::unique_ptr<TableWriter> NewDirectoryWriter(const SqlTable& shape, bool local,
                                                SessionState& session);

}  // namespace colonnade
