#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "expr/expr.h"
#include "scan/part_columns.h"

namespace colonnade {

// For a predicate of one column that has a dictionary of strings: its value for a few of the codes,
// outside which it cannot be true.
struct FoundCodes {
  std::vector<uint32_t> codes;
  Vector values;
};

// Dictionaries are sorted, so bisection finds the entries that equal a constant or have a prefix.
// Returns nothing unless that is quicker than testing them all.
std::optional<FoundCodes> SearchDictionary(const ExprPtr& predicate, const PartColumns& part);

}  // namespace colonnade
