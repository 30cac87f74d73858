#pragma once

#include <string_view>

#include "hql/parse/statement.h"
#include "hql/parse/times.h"
#include "sql/parse/position.h"

namespace colonnade::hql {

// Parses one statement, which may end in `;`. An HqlError gives the line and column at fault,
// counted from `origin`.
Statement Parse(std::string_view text, TextPosition origin, Zone zone = {});

}  // namespace colonnade::hql
