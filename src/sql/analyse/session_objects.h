#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sql/parse/ast.h"
#include "tables/sql_table.h"

namespace colonnade {

struct Macro {
  std::vector<Field> parameters;
  ast::Expr body;
};

// What one session has defined for itself alone.
struct SessionObjects {
  std::map<std::string, std::shared_ptr<const Macro>> macros;
};

}  // namespace colonnade
