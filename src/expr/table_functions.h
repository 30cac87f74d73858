#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "expr/expr.h"

namespace colonnade {

struct TableColumn {
  std::string name;
  ExprPtr value;
};

// Is given equally long arrays, and returns the columns that will hold their elements, a row each.
using UnnestArrays = std::function<std::vector<ExprPtr>(std::vector<ExprPtr> arrays)>;

bool IsTableFunction(std::string_view name);

// Returns the function's columns. One that gives a single row never calls `unnest`.
std::vector<TableColumn> MakeTableCall(std::string_view name, std::vector<ExprPtr> args,
                                       const UnnestArrays& unnest);

}  // namespace colonnade
