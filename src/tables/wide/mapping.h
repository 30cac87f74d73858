#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cells/schema.h"
#include "expr/expr.h"
#include "tables/sql_table.h"

namespace colonnade {

class MirrorLayout;

// A wide table with just the mapped families.
TableSchema SchemaFor(const TableMapping& mapping);

// Whether two mapped tables make the same rows of the same cells, so that one mirror serves both.
bool SameMapping(const SqlTable& a, const SqlTable& b);

// The row keys that `filter` limits a read to, ascending, if it names a few.
std::optional<std::vector<std::string>> NamedKeys(const ExprPtr& filter,
                                                  const MirrorLayout& layout);

}  // namespace colonnade
