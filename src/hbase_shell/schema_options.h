#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cells/schema.h"
#include "hbase_shell/command.h"
#include "hbase_shell/output.h"

namespace colonnade::hbase {

// Those that change what a table does.
inline constexpr std::string_view kSchemaOptions =
    "NAME VERSIONS MIN_VERSIONS TTL KEEP_DELETED_CELLS HISTORY";

// Applies the arguments of `create` or `alter` that follow the table's name, in order. A family is
// added, or else changed in the options that are given. Unknown options only warn.
void ApplySchemaArguments(std::span<const Argument> arguments, TableSchema& schema, Output& out);

// These two are written as `create` takes them. The second is empty if there is nothing to say.
std::string DescribeFamily(const FamilySchema& family);
std::string DescribeTableOptions(const TableSchema& schema);

}  // namespace colonnade::hbase
