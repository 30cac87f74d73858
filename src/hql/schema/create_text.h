#pragma once

#include <string>
#include <string_view>

#include "cells/schema.h"

namespace colonnade::hql {

// The CREATE TABLE statement for a table with this schema, without its `;`.
std::string CreateTableText(std::string_view table, const TableSchema& schema);

}  // namespace colonnade::hql
