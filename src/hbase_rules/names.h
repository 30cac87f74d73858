#pragma once

// How HBase names tables, columns and ranges of rows.

#include <string>
#include <string_view>

#include "colonnade/read.h"

namespace colonnade::hbase {

// It always seems to exist, and holds no table.
inline constexpr std::string_view kSystemNamespace = "hbase";

// Writes backslashes, and bytes outside 0x20 to 0x7E, as \xNN.
std::string Printable(std::string_view bytes);
void AppendPrintable(std::string& out, std::string_view bytes);

// `f` is a whole family, and `f:q` or `f:` one column.
ColumnSelector ParseColumn(std::string_view text);

// As `family:qualifier`.
std::string ColumnText(const Cell& cell);

// The rows from `start` up to but not including `stop`, in either direction. An empty key is no
// bound, and equal keys mean that row.
KeyRange RowsBetween(const std::string& start, const std::string& stop, Direction direction);

// These throw kInvalid unless HBase allows the name. `what` is a table or a snapshot.
void CheckName(std::string_view what, const std::string& name);
void CheckNamespaceName(const std::string& name);

}  // namespace colonnade::hbase
